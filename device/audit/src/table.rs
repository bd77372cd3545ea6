//! The report as text.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, Write};

use super::{Finding, FunctionKind, Mix, Module, Report, SourceLine, UnknownCall};

/// Notes stand under their function's name.
const INDENT: usize = 4 * 8 + 4;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for module in self.modules.iter().filter(|module| !module.functions.is_empty()) {
            writeln!(f, "{module}")?;
        }
        let findings = || self.functions().flat_map(|function| &function.fp64);
        write!(f, "FP64 instructions: {} of {}", findings().count(), self.mix().total())?;
        match findings().filter(|finding| finding.trig_slow_path).count() {
            0 => {}
            slow => write!(f, ", with {slow} in the slow path of sinf/cosf")?,
        }
        if self.functions().any(|function| !function.unknown.is_empty()) {
            write!(f, "; the calls marked unknown may hide more")?;
        }
        Ok(())
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "module at line {}: PTX {} for {}", self.ptx_line, self.version, self.target)?;
        writeln!(f, "    FP64    FP32 special   other  (with what each calls)")?;
        for (index, function) in self.functions.iter().enumerate() {
            let Mix { fp32, special, fp64, other } = function.mix;
            let kind = if function.kind == FunctionKind::Kernel { "kernel" } else { "function" };
            let recursive = if function.reaches.contains(&index) { " (recursive)" } else { "" };
            writeln!(
                f,
                "{fp64:8}{fp32:8}{special:8}{other:8}  {kind} {}{recursive}",
                function.name
            )?;
            for note in self.notes(index) {
                writeln!(f, "{:INDENT$}{note}", "")?;
            }
        }
        Ok(())
    }
}

impl Module {
    /// Where the FP64 of one function comes from, and what could not be seen.
    fn notes(&self, index: usize) -> Vec<String> {
        let function = &self.functions[index];
        let own = function.fp64.chunk_by(Finding::has_origin_of).map(|run| {
            let what = match run[0].trig_slow_path {
                true => "slow path of sinf/cosf, run only for |x| >= 105615".into(),
                false => opcodes(run),
            };
            format!("{} at {}: {what}", run.len(), run[0].location())
        });
        let callees = (function.reaches.iter())
            .filter(|&&callee| callee != index)
            .map(|&callee| &self.functions[callee])
            .filter(|callee| !callee.fp64.is_empty());
        let listed: usize = callees.clone().map(|callee| callee.fp64.len()).sum();
        let rest = function.mix.fp64.saturating_sub(function.fp64.len() + listed);
        let called = (callees.map(|callee| format!("{} in {}", callee.fp64.len(), callee.name)))
            .chain((rest > 0).then(|| format!("{rest} in functions further on")));
        let unknown = function.unknown.iter().map(|call| format!("unknown: {call}"));
        own.chain(called).chain(unknown).collect()
    }
}

/// The first few distinct opcodes.
fn opcodes(findings: &[Finding]) -> String {
    let mut seen = BTreeSet::new();
    let mut distinct = findings.iter().map(|f| f.opcode.as_str()).filter(|&op| seen.insert(op));
    let shown: Vec<_> = distinct.by_ref().take(4).collect();
    shown.join(" ") + if distinct.next().is_some() { " ..." } else { "" }
}

impl Finding {
    /// Where it is, in the source if that is known, and in the PTX.
    pub fn location(&self) -> String {
        let ptx = format!("PTX line {}", self.ptx_line);
        match (&self.source, &self.inlined_at) {
            (Some(source), Some(call)) => format!("{source} (inlined at {call}; {ptx})"),
            (Some(source), None) | (None, Some(source)) => format!("{source} ({ptx})"),
            (None, None) => ptx,
        }
    }

    fn has_origin_of(&self, other: &Self) -> bool {
        (&self.source, &self.inlined_at, self.trig_slow_path)
            == (&other.source, &other.inlined_at, other.trig_slow_path)
    }
}

impl Display for SourceLine {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for c in self.file.chars() {
            if c.is_control() { write!(f, "{}", c.escape_default())? } else { f.write_char(c)? }
        }
        write!(f, ":{}", self.line)
    }
}

impl Display for UnknownCall {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Extern { name } => write!(f, "{name} is not defined in this module"),
            Self::Indirect { ptx_line } => write!(f, "an indirect call at PTX line {ptx_line}"),
        }
    }
}
