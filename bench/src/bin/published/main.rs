//! Our kernels beside NVIDIA's compiler, and beside figures that others have published. It needs a
//! card and nvcc, and prints the tables of `docs/precision.md` as Markdown.

mod compiler;
mod fit;
mod hellinger;
mod sines;
mod tanh;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use helixfit_report::text::Table;

/// Set helixfit's kernels beside nvcc's and beside published figures. NVCC names the compiler
#[derive(Parser)]
struct Cli {
    /// The tables to print [default: all]
    #[arg(value_enum)]
    studies: Vec<Study>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Study {
    /// The fit as we build it and as nvcc does
    Fit,
    /// The FP64 in a sine, and the time of a billion
    Sines,
    /// HeCBench's Hellinger distance with each square root
    Hellinger,
    /// The error of tanh
    Tanh,
}

fn main() -> Result<()> {
    let Cli { studies } = Cli::parse();
    let card = helixfit_engine::backend::card()?;
    for study in if studies.is_empty() { Study::value_variants() } else { &studies } {
        let (title, table) = match study {
            Study::Fit => ("Beside nvcc", fit::table(&card)?),
            Study::Sines => ("A billion sines", sines::table(&card)?),
            Study::Hellinger => ("The Hellinger distance", hellinger::table(&card)?),
            Study::Tanh => ("The error of tanh", tanh::table()?),
        };
        println!("### {title}\n\n{}", markdown(&table));
    }
    Ok(())
}

fn markdown(table: &Table) -> String {
    let mut lines: Vec<_> =
        table.rows().iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    lines.insert(1, "|---".repeat(table.rows()[0].len()) + "|\n");
    lines.concat()
}
