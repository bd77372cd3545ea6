//! Whether two backends fit the same tracks to the same bits.

use std::fmt;

use serde::Serialize;

use crate::sample::Sample;
use helixfit_engine::fit::Solution;
use helixfit_engine::{Error, Fit, Fitter, Options, Spec, Status};

/// How two backends agree on a sample. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The two specs, as typed.
    pub specs: [String; 2],
    /// How many tracks were compared.
    pub tracks: u64,
    /// How many of them the first backend fitted. The others must fail alike.
    pub fitted: u64,
    /// For how many of them any bit differs.
    pub differences: u64,
    /// The event and the name of the first of those.
    pub first_difference: Option<(u64, String)>,
}

/// Fits `sample` with both specs of each pair, and compares every number of every fit.
pub fn agreement(
    sample: &Sample,
    options: &Options,
    pairs: &[[Spec; 2]],
) -> Result<Vec<Agreement>, Error> {
    let open = |spec| Fitter::new(sample.detector(), options, spec);
    let fitters = pairs.iter().map(|[a, b]| Ok([open(a)?, open(b)?]));
    let fitters: Vec<_> = fitters.collect::<Result<_, Error>>()?;
    let mut tallies: Vec<Agreement> = pairs.iter().map(Agreement::new).collect();
    sample.stream(|tracks, _| {
        for ([a, b], tally) in fitters.iter().zip(&mut tallies) {
            let (a, b) = (a.fit_columns(&tracks)?, b.fit_columns(&tracks)?);
            a.iter().zip(b.iter()).for_each(|(a, b)| tally.add(&a, &b));
        }
        Ok::<_, Error>(())
    })?;
    Ok(tallies)
}

impl Agreement {
    fn new(pair: &[Spec; 2]) -> Self {
        let specs = pair.each_ref().map(Spec::to_string);
        Self { specs, tracks: 0, fitted: 0, differences: 0, first_difference: None }
    }

    fn add(&mut self, a: &Fit, b: &Fit) {
        let same = match (&a.result, &b.result) {
            (Ok(a), Ok(b)) => bits(a).eq(bits(b)),
            _ => a.status() == b.status(),
        };
        self.tracks += 1;
        self.fitted += u64::from(a.status() == Status::Ok);
        if !same {
            self.differences += 1;
            self.first_difference.get_or_insert_with(|| (a.event, a.id.to_string()));
        }
    }
}

fn bits(fit: &Solution) -> impl Iterator<Item = u64> {
    let first = fit.first.parameters.iter().chain(&fit.first.variances);
    let numbers = fit.perigee.iter().chain(&fit.covariance).chain(first).chain([&fit.chi2]);
    numbers.map(|x| x.to_bits()).chain([fit.ndf, fit.outliers, fit.repairs].map(u64::from))
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { specs: [a, b], tracks, fitted, differences, .. } = self;
        write!(f, "{a} and {b}: {differences} differences in {tracks} tracks ({fitted} fitted)")?;
        match &self.first_difference {
            Some((event, track)) => write!(f, "; the first is track {track} of event {event}"),
            None => Ok(()),
        }
    }
}
