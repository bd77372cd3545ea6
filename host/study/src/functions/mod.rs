//! The elementary functions one at a time, on any backend: their bits, their error and their speed.
//!
//! ```
//! use helixfit_study::functions::{Arguments, Evaluator, Function, accuracy};
//!
//! let sine = Evaluator::new(Function::Sin, &"cpu-f32:trig=approx".parse()?)?;
//! let small = u64::from(1e-7_f32.to_bits());
//! assert_eq!(sine.evaluate(&[[small, 0]])?, [[0, 0]]);
//!
//! let errors = accuracy(&sine, &Arguments::uniform([-3.0, 3.0], 10_000))?;
//! assert!(errors.max_absolute < 1e-6 && errors.max_ulp > 100.0);
//! # Ok::<(), helixfit_engine::Error>(())
//! ```

mod accuracy;
mod agreement;
mod arguments;
mod evaluator;
mod format;
mod speed;
mod standard;

pub use accuracy::{Accuracy, accuracy};
pub use agreement::{Agreement, agreement};
pub use arguments::{Arguments, Spacing, usual_range};
pub use evaluator::Evaluator;
pub use format::{BadLine, Format};
pub use helixfit_core::function::Function;
pub use speed::{Rate, rate};

/// The emulated formats have no functions of their own to measure.
fn emulated(spec: &helixfit_engine::Spec) -> helixfit_engine::Error {
    helixfit_engine::Error::Option {
        name: "the backend",
        value: spec.to_string(),
        range: "a plain f32 or f64 one".into(),
    }
}
