//! A comparison in words and as JSON.

pub(crate) mod conclusion;
mod json;
pub(crate) mod text;

pub use json::comparison_json;
pub use text::{comparison_text, quality_text};
