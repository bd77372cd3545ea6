//! Why a spec moves the fit, and where one track parts from its reference.

mod course;
mod json;
mod text;

pub use course::course_text;
pub use json::{course_json, explanation_json};
pub use text::explanation_text;

use helixfit_engine::Spec;

/// Says that a card's spec was run on the CPU, if it was.
fn twin(spec: &Spec) -> Option<String> {
    let (card, cpu) = (spec.backend().name(), spec.backend().on_cpu().name());
    spec.backend().is_cuda().then(|| format!("{card} was run as {cpu}, which has the same bits."))
}
