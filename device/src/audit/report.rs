//! What an audit finds.

use std::collections::BTreeSet;

use serde::Serialize;

use super::calls::{calls, reach};
use super::findings::findings;
use super::names::readable;
use super::{Mix, syntax};

/// The audit of one text. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    /// One for a PTX file, and perhaps many for a dump.
    pub modules: Vec<Module>,
}

/// One translation unit, for one architecture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Module {
    /// The line of its `.version`.
    pub ptx_line: u32,
    /// The version of PTX, such as `9.0`.
    pub version: String,
    /// The architecture, such as `sm_75`.
    pub target: String,
    /// Its kernels and functions, in the order of the text.
    pub functions: Vec<Function>,
}

/// Who can start a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FunctionKind {
    /// An `.entry`, which the host launches.
    Kernel,
    /// A `.func`, which device code calls.
    Function,
}

/// A kernel or a device function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Function {
    /// Its demangled name, without parameters.
    pub name: String,
    /// Its name in the PTX.
    pub symbol: String,
    /// Kernel or not.
    pub kind: FunctionKind,
    /// The instructions of its body and of every function that it reaches, each counted once.
    pub mix: Mix,
    /// The instructions of its body alone.
    pub own_mix: Mix,
    /// The FP64 instructions of its body alone.
    pub fp64: Vec<Finding>,
    /// What its body calls, as indices into [`Module::functions`].
    pub calls: Vec<usize>,
    /// What it reaches through any chain of calls, likewise. That includes itself if it recurses.
    pub reaches: Vec<usize>,
    /// The calls, of its own or of what it reaches, whose code the audit could not see.
    pub unknown: Vec<UnknownCall>,
}

/// One FP64 instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Its opcode, such as `mul.f64`.
    pub opcode: String,
    /// Its line in the audited text.
    pub ptx_line: u32,
    /// Its line in the source, if the PTX has line information.
    pub source: Option<SourceLine>,
    /// The call through which that source line was inlined.
    pub inlined_at: Option<SourceLine>,
    /// Whether it belongs to the reduction that `sinf` and its kin run only for |x| ≥ 105615.
    pub trig_slow_path: bool,
}

/// A line of a source file. It prints as `FILE:LINE`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceLine {
    /// The path that the compiler recorded.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

/// A call that may hide FP64.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum UnknownCall {
    /// To a function with no body in this module.
    Extern {
        /// Its demangled name.
        name: String,
    },
    /// Through a pointer.
    Indirect {
        /// The call's line in the audited text.
        ptx_line: u32,
    },
}

impl Report {
    /// The kernels and functions of all modules.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.modules.iter().flat_map(|module| &module.functions)
    }

    /// The kernels of all modules.
    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        self.functions().filter(|function| function.kind == FunctionKind::Kernel)
    }

    /// Every instruction in the text, counted once.
    pub fn mix(&self) -> Mix {
        self.functions().map(|function| function.own_mix).sum()
    }
}

impl Module {
    pub(super) fn of(module: &syntax::Module<'_>) -> Self {
        let calls = calls(module);
        let callees = |index: usize| calls[index].known.iter().copied();
        let own: Vec<_> = module.functions.iter().map(|f| Mix::of(&f.instructions)).collect();
        let functions = module.functions.iter().enumerate().map(|(index, function)| {
            let with_itself = reach([index], callees);
            let unknown: BTreeSet<_> =
                with_itself.iter().flat_map(|&i| &calls[i].unknown).collect();
            Function {
                name: readable(function.symbol),
                symbol: function.symbol.into(),
                kind: function.kind,
                mix: with_itself.iter().map(|&i| own[i]).sum(),
                own_mix: own[index],
                fp64: findings(module, function),
                calls: callees(index).collect(),
                reaches: reach(callees(index), callees).into_iter().collect(),
                unknown: unknown.into_iter().cloned().collect(),
            }
        });
        Self {
            ptx_line: module.line,
            version: module.version.into(),
            target: module.target.into(),
            functions: functions.collect(),
        }
    }
}
