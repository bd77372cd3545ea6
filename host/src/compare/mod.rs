//! Comparing backends: the same tracks through each, set against `f64`.
//!
//! A row's reference is `f64` with the row's own stepper and filter, so its shift is arithmetic
//! alone. How the formulations differ in `f64` is kept apart.

mod shift;
mod verdict;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use shift::{PtBin, Shifts, Spread, shift};
pub use verdict::{ENOUGH_IN_A_BIN, ENOUGH_TRACKS, Verdict};

use crate::Error;
use crate::backend::{self, Spec};
use crate::detector::Detector;
use crate::event::Track;
use crate::fit::{Fit, Fitter, Options};
use crate::statistics::Quality;

/// Hit residuals and speeds are taken from this many tracks at the start of the sample.
pub const CLOSER_LOOK: usize = 2048;

/// The rows that answer the question: what exact `f32` costs, and what each approximation adds, in
/// each formulation. They run on the card too, if there is one.
pub fn default_specs() -> Vec<Spec> {
    const ARITHMETIC: [&str; 4] = ["", "trig=approx", "sqrt=approx,div=approx", "fast"];
    let mut profiles: Vec<String> = ARITHMETIC.map(String::from).into();
    profiles.extend(ARITHMETIC.map(|arithmetic| format!("textbook,{arithmetic}")));
    profiles.extend(["traccc".into(), "traccc,fast".into()]);

    let places = if backend::card_name().is_ok() { &["cpu", "cuda"][..] } else { &["cpu"] };
    let rows = places.iter().flat_map(|place| {
        let single = profiles.iter().map(move |profile| format!("{place}-f32:{profile}"));
        [format!("{place}-f64")].into_iter().chain(single)
    });
    rows.map(|text| text.trim_end_matches([':', ',']).parse().expect("these are specs")).collect()
}

/// One backend's results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// Its spec, as typed.
    pub spec: String,
    /// Which of [`Comparison::references`] it is set against.
    pub reference: usize,
    /// How well it fits.
    pub quality: Quality,
    /// How far it lies from the reference.
    pub shifts: Shifts,
    /// The speed of its kernel.
    pub tracks_per_s: Option<f64>,
    /// Whether that is the speed of a CPU's model of NVIDIA's instructions.
    pub modelled: bool,
}

/// What a comparison found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of tracks.
    pub tracks: u64,
    /// Plain `f64`, then `f64` in each other formulation that a row has, set against the first.
    pub references: Vec<Row>,
    /// Plain `f64` rounded to `f32`: the least shift that any `f32` result can have.
    pub floor: Row,
    /// The backends, in the order given.
    pub rows: Vec<Row>,
}

impl Comparison {
    /// The verdict on one of its rows, with a `tolerance` in σ.
    pub fn verdict(&self, row: &Row, tolerance: f64) -> Verdict {
        Verdict::of(&row.shifts, &self.references[row.reference].quality, tolerance)
    }
}

/// A comparison under way. Give it the tracks a block at a time.
pub struct Comparer<'a> {
    detector: &'a Detector,
    options: Options,
    references: Vec<(Spec, Fitter<'a>)>,
    backends: Vec<(Spec, Fitter<'a>)>,
    result: Comparison,
}

impl<'a> Comparer<'a> {
    /// Opens the backends of `specs` and their references.
    pub fn new(detector: &'a Detector, options: &Options, specs: &[Spec]) -> Result<Self, Error> {
        let mut references = vec![Spec::default().reference()];
        let mut rows = Vec::new();
        for spec in specs {
            let known = references.iter().position(|known| *known == spec.reference());
            rows.push(Row::new(spec, known.unwrap_or(references.len())));
            references.extend(known.is_none().then(|| spec.reference()));
        }
        let open = |specs: &[Spec]| -> Result<Vec<_>, Error> {
            specs
                .par_iter()
                .map(|spec| Ok((spec.clone(), Fitter::new(detector, options, spec)?)))
                .collect()
        };
        let result = Comparison {
            tracks: 0,
            references: references.iter().map(|spec| Row::new(spec, 0)).collect(),
            floor: Row { spec: "f64 rounded to f32".into(), ..Row::default() },
            rows,
        };
        let (backends, references) = (open(specs)?, open(&references)?);
        Ok(Self { detector, options: options.clone(), references, backends, result })
    }

    /// Where a backend could not do as its spec asked.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.backends.iter().filter_map(|(_, fitter)| fitter.notice())
    }

    /// Fits `tracks` on every backend.
    pub fn add(&mut self, tracks: &[Track]) -> Result<(), Error> {
        if self.result.tracks == 0 && !tracks.is_empty() {
            self.look_closer(&tracks[..tracks.len().min(CLOSER_LOOK)])?;
        }
        self.result.tracks += tracks.len() as u64;

        let fits = self.references.iter().map(|(_, fitter)| fitter.fit(tracks));
        let references: Vec<Vec<Fit>> = fits.collect::<Result<_, _>>()?;
        for (row, fits) in self.result.references.iter_mut().zip(&references) {
            row.add(&self.options, tracks, fits, &references[0]);
        }
        let floor: Vec<Fit> = references[0].iter().map(rounded).collect();
        self.result.floor.add(&self.options, tracks, &floor, &references[0]);
        for (row, (_, fitter)) in self.result.rows.iter_mut().zip(&self.backends) {
            row.add(&self.options, tracks, &fitter.fit(tracks)?, &references[row.reference]);
        }
        Ok(())
    }

    /// Times the kernels, and compares their hit residuals.
    fn look_closer(&mut self, tracks: &[Track]) -> Result<(), Error> {
        let options = Options { states: true, ..self.options.clone() };
        let with_states =
            |(spec, _): &(Spec, Fitter)| Fitter::new(self.detector, &options, spec)?.fit(tracks);
        let references: Vec<_> =
            self.references.iter().map(with_states).collect::<Result<_, _>>()?;
        let backends: Vec<_> =
            self.backends.par_iter().map(with_states).collect::<Result<_, _>>()?;

        let rows = self.result.references.iter_mut().chain(&mut self.result.rows);
        let fitters = self.references.iter().chain(&self.backends);
        for ((row, (_, fitter)), fits) in rows.zip(fitters).zip(references.iter().chain(&backends))
        {
            row.tracks_per_s = fitter.time(tracks, 1)?.tracks_per_s();
            for (fit, reference) in fits.iter().zip(&references[row.reference]) {
                row.shifts.add_residuals(fit, reference);
            }
        }
        Ok(())
    }

    /// What it has found.
    pub fn finish(self) -> Comparison {
        self.result
    }
}

impl Row {
    fn new(spec: &Spec, reference: usize) -> Self {
        Self { spec: spec.to_string(), reference, modelled: spec.is_modelled(), ..Self::default() }
    }

    fn add(&mut self, options: &Options, tracks: &[Track], fits: &[Fit], references: &[Fit]) {
        rayon::join(
            || {
                tracks
                    .iter()
                    .zip(fits)
                    .for_each(|(track, fit)| self.quality.add(options, track, fit))
            },
            || {
                for ((track, fit), reference) in tracks.iter().zip(fits).zip(references) {
                    self.shifts.add(track, fit, reference);
                }
            },
        );
    }
}

fn rounded(fit: &Fit) -> Fit {
    let mut fit = fit.clone();
    if let Ok(solution) = &mut fit.result {
        let numbers = solution.perigee.iter_mut().chain(solution.covariance.iter_mut());
        numbers.for_each(|x| *x = f64::from(*x as f32));
    }
    fit
}
