//! The arguments that a function is measured on.

use std::f64::consts::PI;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Format, Function};
use helixfit_engine::Error;

/// How arguments are spread over their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// At random, flat in the value.
    Uniform,
    /// At random, with each representable number as likely as any other: flat in the logarithm.
    Logarithmic,
    /// Each `f32` once. It suits functions of one argument.
    Exhaustive,
}

/// A set of calls. A second argument is drawn apart from the first, in the same way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arguments {
    /// The least and the greatest.
    pub range: [f64; 2],
    /// How they are spread.
    pub spacing: Spacing,
    /// How many calls are drawn, if they are drawn.
    pub samples: u64,
    /// Chooses the random numbers.
    pub seed: u64,
}

/// Where `function` is mostly called.
pub fn usual_range(function: Function) -> [f64; 2] {
    match function {
        Function::Sin | Function::Cos | Function::SinCos => [-PI, PI],
        Function::Sqrt | Function::Rsqrt | Function::Ln | Function::Log2 => [0.01, 10.0],
        _ => [-10.0, 10.0],
    }
}

impl Arguments {
    /// This many, flat in `range`.
    pub fn uniform(range: [f64; 2], samples: u64) -> Self {
        Self { range, spacing: Spacing::Uniform, samples, seed: 0 }
    }

    /// The number of calls, or why there can be none.
    pub fn count(&self, function: Function, format: Format) -> Result<u64, Error> {
        let ([low, high], [least, greatest]) = (self.range, format.finite());
        let refuse =
            |name, value, range: &str| Err(Error::Option { name, value, range: range.into() });
        let finite = |x| (least..=greatest).contains(&format.value(format.nearest(x)));
        if !(low <= high && finite(low) && finite(high)) {
            let range = "two numbers that are finite in the backend's format, the lower first";
            return refuse("the range", format!("{low:e}:{high:e}"), range);
        }
        match self.spacing {
            Spacing::Exhaustive if format == Format::Double => {
                refuse("the format", "f64".into(), "f32 to try every argument")
            }
            Spacing::Exhaustive if function.arguments() > 1 => {
                refuse("the function", function.name().into(), "of one argument to try them all")
            }
            Spacing::Exhaustive => {
                let [first, last] = self.ranks(format);
                Ok(last - first + 1)
            }
            _ => Ok(self.samples),
        }
    }

    /// The patterns of the calls with these numbers. Each block has its own random numbers.
    pub(super) fn calls(&self, format: Format, numbers: Range<u64>) -> Vec<[u64; 2]> {
        let ([low, high], [first, last]) = (self.range, self.ranks(format));
        let mut dice = ChaCha8Rng::seed_from_u64(self.seed);
        dice.set_stream(numbers.start);
        let mut draw = || match self.spacing {
            Spacing::Uniform => {
                let share: f64 = dice.random();
                format.nearest((low * (1.0 - share) + high * share).clamp(low, high))
            }
            _ => format.at_rank(dice.random_range(first..=last)),
        };
        match self.spacing {
            Spacing::Exhaustive => numbers.map(|n| [format.at_rank(first + n), 0]).collect(),
            _ => numbers.map(|_| [draw(), draw()]).collect(),
        }
    }

    fn ranks(&self, format: Format) -> [u64; 2] {
        let [a, b] = self.range.map(|end| format.rank(format.nearest(end)));
        [a.min(b), a.max(b)]
    }
}
