//! Numbers and tables for people to read.

mod number;
mod table;

pub use number::{figure, near_one, percent, shift, significant};
pub use table::Table;
