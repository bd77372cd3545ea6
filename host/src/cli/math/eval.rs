//! `helixfit math eval`

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use helixfit::Spec;
use helixfit_study::functions::{Evaluator, Function};

use crate::cli::Ending;
use crate::cli::output::{print, warn};

/// The most calls that wait for their answer.
const BLOCK: usize = 1 << 16;
/// Far more bytes than two patterns need.
const LONGEST_LINE: u64 = 4096;

/// Read a line of hexadecimal bit patterns for each call, and print the result's
#[derive(Args)]
#[command(after_help = "Example:\n  echo 3f800000 | helixfit math eval sincos -b cpu-f32:fast")]
pub struct Eval {
    /// The function. atan2 takes y first, and sincos gives the sine first
    #[arg(value_parser = super::function())]
    function: Function,
    /// The backend and its settings. Patterns have 8 digits in f32 and 16 in f64
    #[arg(short, long, value_name = "SPEC", default_value = "cpu-f32")]
    backend: Spec,
}

impl Eval {
    pub(super) fn run(self) -> Result<Ending> {
        let evaluator = Evaluator::new(self.function, &self.backend)?;
        evaluator.notice().into_iter().for_each(warn);
        let format = evaluator.format();
        let answer = |calls: &mut Vec<[u64; 2]>| {
            let results = evaluator.evaluate(&std::mem::take(calls))?;
            let line = |result: &[u64; 2]| format.hex(&result[..self.function.results()]) + "\n";
            print(results.iter().map(line).collect::<String>())
        };

        let (mut input, mut calls) = (BufReader::with_capacity(1 << 20, io::stdin()), Vec::new());
        for number in 1u64.. {
            let at_line = |cause: anyhow::Error| anyhow!("standard input, line {number}: {cause}");
            let Some(line) = next_line(&mut input).map_err(at_line)? else { break };
            if !line.trim().is_empty() {
                let call = format.parse(&line, self.function.arguments());
                calls.push(call.map_err(|cause| at_line(cause.into()))?);
            }
            // Someone who types, or a program that asks one call at a time, is waiting.
            if calls.len() == BLOCK || input.buffer().is_empty() {
                answer(&mut calls)?;
            }
        }
        Ok(Ending::Done)
    }
}

fn next_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = Vec::new();
    if input.take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64 == LONGEST_LINE {
        bail!("it is too long; give the bit patterns of one call on each line");
    }
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
}
