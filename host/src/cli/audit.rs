//! `helixfit audit`

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use helixfit::Spec;
use helixfit_device::audit::{Allow, audit, resources};
use helixfit_io::read_text;
use serde_json::json;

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

        let (mut text, mut inputs, mut notes, mut total) = (String::new(), vec![], vec![], 0);
        for (name, ptx) in ours.chain(theirs) {
            let ptx = ptx?;
            let found = audit(&ptx).map_err(|cause| anyhow!("{name}: {cause}"))?;
            let unexcused = found.unexcused(&self.allow);
            let needs = (!self.no_registers).then(|| resources(&ptx));
            let needs =
                needs.and_then(|needs| needs.map_err(|why| notes.push(why.to_string())).ok());

            writeln!(text, "{name}\n{found}")?;
            if let Some(first) = unexcused.first().filter(|_| !self.allow.is_empty()) {
                writeln!(text, "not excused: {}, the first in {first}", unexcused.len())?;
            }
            needs.iter().try_for_each(|needs| writeln!(text, "{needs}"))?;
            text.push('\n');
            total += unexcused.len();
            inputs.push(json!({
                "input": name,
                "mix": found.mix(),
                "unexcused": unexcused,
                "resources": needs,
                "modules": found.modules,
            }));
        }
        notes.dedup();
        notes.iter().for_each(|note| say(format_args!("note: {note}")));

        match total {
            0 if self.allow.is_empty() => writeln!(text, "pass: no FP64")?,
            0 => writeln!(text, "pass: no FP64 but what --allow excuses")?,
            _ => writeln!(text, "fail: FP64 instructions that no --allow excuses: {total}")?,
        }
        report(text, json, &json!({ "format": 1, "unexcused": total, "inputs": inputs }))?;
        Ok(if total == 0 { Ending::Done } else { Ending::CheckFailed })
    }
}
