//! `helixfit math`

mod bench;
mod eval;
mod ulp;
mod verify;

use anyhow::Result;
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use helixfit_core::profile::SettingError;
use helixfit_study::functions::Function;

use super::Ending;

#[derive(Subcommand)]
pub enum Math {
    Eval(eval::Eval),
    Ulp(ulp::Ulp),
    Bench(bench::Bench),
    Verify(verify::Verify),
}

impl Math {
    pub(super) fn run(self) -> Result<Ending> {
        match self {
            Self::Eval(command) => command.run(),
            Self::Ulp(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Verify(command) => command.run(),
        }
    }
}

fn function() -> impl TypedValueParser<Value = Function> {
    PossibleValuesParser::new(Function::NAMES.map(|(name, _)| name))
        .try_map(|name| SettingError::choose(&name, "a function", &Function::NAMES))
}

/// The functions to measure: those named, with the naive hypotenuse beside ours, or else all.
fn measured(mut named: Vec<Function>) -> Vec<Function> {
    let hypot = named.iter().position(|&function| function == Function::Hypot);
    if let Some(at) = hypot.filter(|_| !named.contains(&Function::NaiveHypot)) {
        named.insert(at + 1, Function::NaiveHypot);
    }
    if named.is_empty() { Function::NAMES.map(|(_, function)| function).into() } else { named }
}
