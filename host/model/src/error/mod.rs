//! What is wrong with an input. A track that cannot be fitted is a result, not an error.

mod file;

pub use file::{FileError, Remedy, printable, quoted};

/// An option is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} is {value}, but must be {range}")]
pub struct OutOfRange {
    /// Which option: its field in `Options`, or a description.
    pub name: &'static str,
    /// What it was.
    pub value: String,
    /// What it may be.
    pub range: String,
}

/// Why there is nothing to simulate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidSettings {
    /// A setting is out of its range.
    #[error("{name} is {value}, but must be {range}")]
    OutOfRange {
        /// Which setting.
        name: &'static str,
        /// What it was.
        value: String,
        /// What it may be.
        range: &'static str,
    },
    /// The detector measures nothing.
    #[error("the detector has no sensitive surface")]
    NoModules,
}
