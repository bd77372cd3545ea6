//! Writes what the card returns for a range of inputs, as little-endian words on standard output.
//!
//! `sfu_capture rcp 3f800000 1 800000` covers [1, 2). `tools/sfu/solve.py` reads such captures.

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use helixfit_device::Card;
use helixfit_device::sfu::{Instruction, Probe};

const USAGE: &str = "usage: sfu_capture INSTRUCTION FIRST STEP COUNT, the numbers in hexadecimal";

fn capture() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, first, step, count] = arguments.as_slice() else { return Err(USAGE.into()) };
    let instruction = Instruction::ALL.into_iter().find(|i| i.name() == name).ok_or(USAGE)?;
    let number = |text| u32::from_str_radix(text, 16).map_err(|_| USAGE);

    let card = Card::open()?;
    let mut results = vec![0; number(count)? as usize];
    Probe::new(&card, instruction)?.run(number(first)?, number(step)?, &mut results)?;
    let bytes: Vec<u8> = results.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(std::io::stdout().write_all(&bytes)?)
}

fn main() -> ExitCode {
    match capture() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
