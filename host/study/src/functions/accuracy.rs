//! How far a function's results are from the truth.

use rayon::prelude::*;

use super::{Arguments, Evaluator, Format, standard};
use helixfit_engine::Error;

/// The calls that one thread takes at a time.
const BLOCK: u64 = 1 << 16;

/// The errors over a set of calls, against the standard library's `f64`. An ulp is the spacing of
/// the backend's numbers at the true result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The number of calls.
    pub calls: u64,
    /// The greatest error in ulp.
    pub max_ulp: f64,
    /// The patterns of the first arguments that have it.
    pub worst: Option<[u64; 2]>,
    /// The greatest error as a number.
    pub max_absolute: f64,
    /// Results that are NaN or infinite and should not be, or the reverse. They are in no other figure.
    pub wrong: u64,
    /// Results that are finite and should be.
    finite: u64,
    sum: f64,
    outward_sum: f64,
}

/// Measures `evaluator` on `arguments`, on the threads of rayon's current pool.
pub fn accuracy(evaluator: &Evaluator, arguments: &Arguments) -> Result<Accuracy, Error> {
    let (function, format) = (evaluator.function(), evaluator.format());
    let count = arguments.count(function, format)?;
    let block = |number: u64| {
        let calls = arguments.calls(format, number * BLOCK..count.min((number + 1) * BLOCK));
        let mut errors = Accuracy { calls: calls.len() as u64, ..Accuracy::default() };
        for (&call, results) in calls.iter().zip(evaluator.evaluate(&calls)?) {
            let truths = standard::truth(function, format.value(call[0]), format.value(call[1]));
            for i in 0..function.results() {
                errors.add(format, call, format.value(results[i]), truths[i]);
            }
        }
        Ok(errors)
    };
    // Blocks are joined in order, so that the sums do not depend on the threads.
    let blocks = (0..count.div_ceil(BLOCK)).into_par_iter().map(block);
    let blocks: Vec<Accuracy> = blocks.collect::<Result<_, Error>>()?;
    Ok(blocks.into_iter().fold(Accuracy::default(), Accuracy::then))
}

impl Accuracy {
    /// The mean size of the error in ulp.
    pub fn mean_ulp(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.sum / self.finite as f64)
    }

    /// The mean error in ulp, positive where results are too far from zero. An odd function's
    /// errors do not cancel in it.
    pub fn bias_ulp(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.outward_sum / self.finite as f64)
    }

    #[inline]
    fn add(&mut self, format: Format, call: [u64; 2], result: f64, truth: f64) {
        let rounded = format.value(format.nearest(truth));
        if !(result.is_finite() && rounded.is_finite()) {
            self.wrong += u64::from(result != rounded && !(result.is_nan() && rounded.is_nan()));
            return;
        }
        let outward = (result - truth) / format.ulp(truth).copysign(truth);
        if outward.abs() > self.max_ulp || self.worst.is_none() {
            (self.max_ulp, self.worst) = (outward.abs(), Some(call));
        }
        self.max_absolute = self.max_absolute.max((result - truth).abs());
        self.finite += 1;
        self.sum += outward.abs();
        self.outward_sum += outward;
    }

    fn then(self, next: Self) -> Self {
        let worse = if next.max_ulp > self.max_ulp || self.worst.is_none() { next } else { self };
        Self {
            calls: self.calls + next.calls,
            max_ulp: worse.max_ulp,
            worst: worse.worst,
            max_absolute: self.max_absolute.max(next.max_absolute),
            wrong: self.wrong + next.wrong,
            finite: self.finite + next.finite,
            sum: self.sum + next.sum,
            outward_sum: self.outward_sum + next.outward_sum,
        }
    }
}
