//! What an audit finds.

use std::collections::BTreeSet;

use serde::Serialize;

use super::calls::calls;
use super::findings::findings;
use super::names::demangled;
use super::reach::{CallGraph, Totals};
use super::{Mix, syntax};

/// How many entries the whole lists of [`Function::reaches`] and [`Function::unknown`] may have in one
/// module, and how many more for each function. In a chain of calls they would grow as its square.
const LISTED: usize = 100_000;
const LISTED_FOR_EACH: usize = 16;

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
    /// Where the module has no room for that list, it is only what its body calls, and itself.
    pub reaches: Vec<usize>,
    /// The calls, of its own or of what it reaches, whose code the audit could not see. Where
    /// `reaches` is abridged, they are only its own.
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
    /// Whether some [`Function::reaches`] is too short to account for that function's mix.
    pub fn is_abridged(&self) -> bool {
        self.functions.iter().enumerate().any(|(index, function)| {
            let others = function.reaches.iter().filter(|&&other| other != index);
            let listed: usize = others.map(|&other| self.functions[other].own_mix.total()).sum();
            function.own_mix.total() + listed != function.mix.total()
        })
    }

    pub(super) fn of(module: &syntax::Module<'_>) -> Self {
        let calls = calls(module);
        let callees: Vec<Vec<_>> =
            calls.iter().map(|it| it.known.iter().copied().collect()).collect();
        let graph = CallGraph::new(&callees);
        let own: Vec<_> = module.functions.iter().map(|f| Mix::of(&f.instructions)).collect();
        let counts: [fn(Mix) -> usize; 4] = [|m| m.fp32, |m| m.special, |m| m.fp64, |m| m.other];
        let mixes = counts.map(|count| Totals::new(&graph, |index| count(own[index])));
        let entries = Totals::new(&graph, |index| 1 + calls[index].unknown.len());

        let mut functions: Vec<_> = (module.functions.iter().zip(callees).enumerate())
            .map(|(index, (function, callees))| {
                let ranges = graph.ranges(index);
                let [fp32, special, fp64, other] = mixes.each_ref().map(|it| it.over(&ranges));
                let itself = graph.is_in_circle(index).then_some(index);
                let nearest: BTreeSet<_> = callees.iter().copied().chain(itself).collect();
                Function {
                    name: demangled(function.symbol),
                    symbol: function.symbol.into(),
                    kind: function.kind,
                    mix: Mix { fp32, special, fp64, other },
                    own_mix: own[index],
                    fp64: findings(module, function),
                    calls: callees,
                    reaches: nearest.into_iter().collect(),
                    unknown: calls[index].unknown.iter().cloned().collect(),
                }
            })
            .collect();

        // The lists become whole, those of the kernels first, for as long as there is room.
        let mut room = LISTED + LISTED_FOR_EACH * functions.len();
        let mut kernels_first: Vec<_> = functions.iter_mut().enumerate().collect();
        kernels_first.sort_by_key(|(_, function)| function.kind != FunctionKind::Kernel);
        for (index, function) in kernels_first {
            let ranges = graph.ranges(index);
            let Some(left) = room.checked_sub(entries.over(&ranges)) else { continue };
            room = left;
            let reached = || ranges.iter().flat_map(|range| &graph.order()[range.clone()]).copied();
            let recurses = function.reaches.contains(&index);
            function.reaches = reached().filter(|&other| other != index || recurses).collect();
            function.reaches.sort_unstable();
            let unknown: BTreeSet<_> = reached().flat_map(|other| &calls[other].unknown).collect();
            function.unknown = unknown.into_iter().cloned().collect();
        }
        Self {
            ptx_line: module.line,
            version: module.version.into(),
            target: module.target.into(),
            functions,
        }
    }
}
