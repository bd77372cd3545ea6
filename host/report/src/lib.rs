//! Results as text, CSV, JSON and HTML.
//!
//! This crate shows what `helixfit-study` has measured. It must not fit or measure anything itself.

mod comparison_json;
mod comparison_text;
mod conclusion;
mod fits_csv;
mod html;

pub use comparison_json::comparison_json;
pub use comparison_text::{comparison_text, quality_text};
pub use conclusion::conclusion;
pub use fits_csv::{FitsCsv, StatesCsv};
pub use html::comparison_html;
