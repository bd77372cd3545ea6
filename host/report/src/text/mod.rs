//! Numbers, tables and prose for people to read.

mod number;
mod prose;
mod table;

pub use number::{figure, near_one, percent, shift, significant};
pub(crate) use prose::{list, paragraph, wrapped};
pub use table::Table;
