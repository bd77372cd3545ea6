//! Results as text, CSV and JSON.

mod comparison_json;
mod comparison_text;
mod fits_csv;
mod number;
mod table;

pub use comparison_json::comparison_json;
pub use comparison_text::{comparison_text, conclusion, quality_text};
pub use fits_csv::{FitsCsv, StatesCsv};
pub use number::significant;
pub use table::Table;
