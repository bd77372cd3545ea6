//! Runs the approximate instructions on a card, to hold [`helixfit_core`]'s model against them.

mod instruction;
#[cfg(feature = "cuda")]
mod probe;

pub use instruction::Instruction;
#[cfg(feature = "cuda")]
pub use probe::Probe;
