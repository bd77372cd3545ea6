//! `helixfit audit`

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use helixfit::Spec;
use helixfit_device::audit::{Allow, Mix, Module, Report, Resources, Unexcused, audit, resources};
use helixfit_io::read_text;
use helixfit_model::error::printable;
use serde::Serialize;

use super::Ending;
use super::kernel::Target;
use super::output::{Sink, report, say};

const EXAMPLES: &str = "\
Examples:
  helixfit audit -b cuda-f32:fast
  nvcc -ptx -lineinfo fit.cu && helixfit audit fit.ptx --allow trig-slow-path

Exit status: 0; 1 on FP64 that no --allow excuses; 2 for a file that is no PTX.";

/// Find FP64 instructions in our kernels or in anyone's PTX. It needs no card
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Audit {
    /// PTX from `nvcc -ptx` or `cuobjdump -ptx`
    #[arg(value_name = "FILE.ptx")]
    files: Vec<PathBuf>,
    /// One of our kernels; repeat it for more [default: cuda-f32, if there is no file]
    #[arg(short, long = "backend", value_name = "SPEC")]
    backends: Vec<Spec>,
    /// Excuse the FP64 of trig-slow-path, a function's name or glob, or FILE:LINE; repeat it for more
    #[arg(long, value_name = "WHAT")]
    allow: Vec<Allow>,
    /// Leave out registers and spills, which take a compiler and its time
    #[arg(long)]
    no_registers: bool,
    /// Also write every finding as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Our kernels")]
    target: Target,
}

impl Audit {
    pub(super) fn run(mut self) -> Result<Ending> {
        if self.files.is_empty() && self.backends.is_empty() {
            self.backends.push("cuda-f32".parse()?);
        }
        let json = Sink::optional(self.json.as_deref())?;
        let ours = self.backends.iter().map(|spec| (spec.to_string(), self.target.ptx(spec)));
        let theirs = self
            .files
            .iter()
            .map(|path| (path.display().to_string(), read_text(path).map_err(Into::into)));

        let (mut audited, mut notes) = (Vec::new(), Vec::new());
        for (name, ptx) in ours.chain(theirs) {
            let ptx = ptx?;
            // The compiler's reading of the text is gone before the findings take their memory.
            let needs = (!self.no_registers).then(|| resources(&ptx));
            let found = audit(&ptx).map_err(|cause| anyhow!("{}: {cause}", printable(&name)))?;
            let needs =
                needs.and_then(|needs| needs.map_err(|why| notes.push(why.to_string())).ok());
            audited.push((name, found, needs));
        }
        notes.dedup();
        notes.iter().for_each(|note| say(format_args!("note: {note}")));

        let inputs: Vec<_> = (audited.iter())
            .map(|(name, found, needs)| Audited {
                input: name,
                mix: found.mix(),
                unexcused: found.unexcused(&self.allow),
                resources: needs.as_ref(),
                report: found,
                abridged: found.modules.iter().any(Module::is_abridged),
            })
            .collect();
        let unexcused = inputs.iter().map(|input| input.unexcused.len()).sum();
        let verdict = Verdict { format: 1, unexcused, inputs, has_excuses: !self.allow.is_empty() };
        report(&verdict, json, &verdict)?;
        Ok(if unexcused == 0 { Ending::Done } else { Ending::CheckFailed })
    }
}

/// The result of the command, as text and as JSON. It borrows the findings, which may be many.
#[derive(Serialize)]
struct Verdict<'a> {
    format: u32,
    unexcused: usize,
    inputs: Vec<Audited<'a>>,
    #[serde(skip)]
    has_excuses: bool,
}

#[derive(Serialize)]
struct Audited<'a> {
    input: &'a str,
    mix: Mix,
    unexcused: Vec<Unexcused<'a>>,
    resources: Option<&'a Resources>,
    #[serde(flatten)]
    report: &'a Report,
    abridged: bool,
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Audited { input, report, unexcused, resources, .. } in &self.inputs {
            writeln!(f, "{}\n{report}", printable(input))?;
            if let Some(first) = unexcused.first().filter(|_| self.has_excuses) {
                writeln!(f, "not excused: {}, the first in {first}", unexcused.len())?;
            }
            resources.iter().try_for_each(|needs| writeln!(f, "{needs}"))?;
            writeln!(f)?;
        }
        match self.unexcused {
            0 if self.has_excuses => writeln!(f, "pass: no FP64 but what --allow excuses"),
            0 => writeln!(f, "pass: no FP64"),
            total => writeln!(f, "fail: FP64 instructions that no --allow excuses: {total}"),
        }
    }
}
