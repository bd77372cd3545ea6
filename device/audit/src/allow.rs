//! Excuses for FP64 that is meant, and what is left after them.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Serialize;
use wildmatch::WildMatch;

use super::calls::reach;
use super::{Finding, Function, FunctionKind, Module, Report, SourceLine, UnknownCall};

/// One excuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Allow {
    /// `trig-slow-path`: the reduction of huge arguments in `sinf` and its kin.
    TrigSlowPath,
    /// A name or symbol, with `*` and `?` as wildcards: that function, and what only it calls.
    Function(String),
    /// `FILE:LINE`: that source line, and what was inlined there. The path's end is enough.
    Line(SourceLine),
}

/// A text that is no [`Allow`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot allow `{0}`: give `trig-slow-path`, a function's name or glob, or FILE:LINE")]
pub struct BadAllow(String);

impl FromStr for Allow {
    type Err = BadAllow;

    fn from_str(text: &str) -> Result<Self, BadAllow> {
        let bad = || BadAllow(text.into());
        match text.rsplit_once(':') {
            _ if text == "trig-slow-path" => Ok(Self::TrigSlowPath),
            Some((file, line)) if !file.ends_with(':') => {
                let line = line.parse().ok().filter(|&line| line > 0 && !file.is_empty());
                Ok(Self::Line(SourceLine { file: file.into(), line: line.ok_or_else(bad)? }))
            }
            _ if text.trim().is_empty() => Err(bad()),
            _ => Ok(Self::Function(text.into())),
        }
    }
}

impl Allow {
    fn names(&self, function: &Function) -> bool {
        let Self::Function(glob) = self else { return false };
        let glob = WildMatch::new(glob);
        glob.matches(&function.name) || glob.matches(&function.symbol)
    }

    fn covers(&self, finding: &Finding) -> bool {
        match self {
            Self::TrigSlowPath => finding.trig_slow_path,
            Self::Function(_) => false,
            Self::Line(allowed) => (finding.source.iter().chain(&finding.inlined_at))
                .any(|at| at.line == allowed.line && Path::new(&at.file).ends_with(&allowed.file)),
        }
    }
}

/// An FP64 instruction that nothing excuses. It prints as one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Unexcused<'a> {
    /// The name of the function whose body holds it.
    pub function: &'a str,
    /// The instruction.
    pub finding: &'a Finding,
}

impl fmt::Display for Unexcused<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} at {}", self.function, self.finding.opcode, self.finding.location())
    }
}

impl Report {
    /// The FP64 instructions that none of `allowed` excuses, each once. Code that the audit could
    /// not see is not among them: that is in [`Function::unknown`].
    pub fn unexcused(&self, allowed: &[Allow]) -> Vec<Unexcused<'_>> {
        (self.modules.iter())
            .flat_map(|module| exposed(module, allowed).into_iter().map(|i| &module.functions[i]))
            .flat_map(|function| {
                function.fp64.iter().map(|finding| Unexcused { function: &function.name, finding })
            })
            .filter(|left| !allowed.iter().any(|allow| allow.covers(left.finding)))
            .collect()
    }
}

/// The functions that can run without passing through one that is allowed by name.
fn exposed(module: &Module, allowed: &[Allow]) -> BTreeSet<usize> {
    let functions = &module.functions;
    let all = 0..functions.len();
    let named: Vec<bool> = functions.iter().map(|f| allowed.iter().any(|a| a.names(f))).collect();
    let sheltered = reach(all.clone().filter(|&i| named[i]), |i| functions[i].calls.clone());
    let roots = (all.clone()).filter(|i| {
        !named[*i] && (functions[*i].kind == FunctionKind::Kernel || !sheltered.contains(i))
    });
    let exposed = reach(roots, |i| functions[i].calls.iter().copied().filter(|&it| !named[it]));
    // A call through a pointer may go anywhere.
    let is_indirect = |call: &UnknownCall| matches!(call, UnknownCall::Indirect { .. });
    if exposed.iter().any(|&i| functions[i].unknown.iter().any(is_indirect)) {
        return all.filter(|&i| !named[i]).collect();
    }
    exposed
}
