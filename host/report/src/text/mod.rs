//! Numbers, tables and prose for people to read.

mod number;
mod prose;
mod table;

pub use number::{figure, near_one, percent, shift, significant};
pub use prose::paragraph;
pub(crate) use prose::{list, wrapped};
pub use table::Table;
