//! Running a comparison.

use rayon::prelude::*;

use super::layers::Layers;
use super::sweep::sweep;
use super::{Comparison, Drawing, Row};
use crate::projection::Projection;
use crate::sample::Sample;
use helixfit_engine::Error;
use helixfit_engine::backend::Spec;
use helixfit_engine::fit::{Fit, Fitter, Options};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// Hit residuals and speeds are taken from about this many tracks.
pub const CLOSER_LOOK: usize = 2048;

/// One spec, opened for the perigee alone and for the states on every surface.
struct Contender<'a> {
    plain: Fitter<'a>,
    with_states: Fitter<'a>,
}

/// Which tracks have their hit residuals compared.
enum CloserLook {
    /// The first that come.
    First,
    /// The first few of each event up to this one. They are the same however the sample is sharded.
    Spread { per_event: usize, last_event: u64 },
}

/// A comparison under way. Give it the tracks a block at a time.
pub struct Comparer<'a> {
    detector: &'a Detector,
    options: Options,
    references: Vec<Contender<'a>>,
    backends: Vec<Contender<'a>>,
    closer_look: CloserLook,
    /// There, if details are wanted.
    layers: Option<Layers<'a>>,
    wants_sweep: bool,
    wants_projection: bool,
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
        let with_states = options.with_states();
        let open = |spec: &Spec| -> Result<_, Error> {
            Ok(Contender {
                plain: Fitter::new(detector, options, spec)?,
                with_states: Fitter::new(detector, &with_states, spec)?,
            })
        };
        Ok(Self {
            detector,
            options: options.clone(),
            backends: specs.par_iter().map(open).collect::<Result<_, _>>()?,
            references: references.par_iter().map(open).collect::<Result<_, _>>()?,
            closer_look: CloserLook::First,
            layers: None,
            wants_sweep: false,
            wants_projection: false,
            result: Comparison {
                references: references.iter().map(|spec| Row::new(spec, 0)).collect(),
                floor: Row { spec: "f64 rounded to f32".into(), ..Row::default() },
                rows,
                ..Comparison::default()
            },
        })
    }

    /// The same for the blocks of `sample`. Its shards then add up to the whole in every count.
    pub fn for_sample(
        sample: &'a Sample,
        options: &Options,
        specs: &[Spec],
    ) -> Result<Self, Error> {
        let mut comparer = Self::new(sample.detector(), options, specs)?;
        let events = sample.unsharded_event_numbers();
        let events = &events[..events.len().min(CLOSER_LOOK)];
        if let Some(&last_event) = events.last() {
            let per_event = CLOSER_LOOK.div_ceil(events.len());
            comparer.closer_look = CloserLook::Spread { per_event, last_event };
        }
        Ok(comparer)
    }

    /// Also gathers what the plots of the HTML report need.
    pub fn with_details(mut self) -> Self {
        self.layers = Some(Layers::of(self.detector));
        self.result.drawing = Drawing::of(self.detector);
        self
    }

    /// Also fits the first tracks with significands of several lengths, in each formulation.
    pub fn with_sweep(mut self) -> Self {
        self.wants_sweep = true;
        self
    }

    /// Also projects the kernel's speed on the first tracks, for several cards.
    pub fn with_projection(mut self) -> Self {
        self.wants_projection = true;
        self
    }

    /// Where a backend could not do as its spec asked.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.backends.iter().filter_map(|backend| backend.plain.notice())
    }

    /// Fits `tracks` on every backend.
    pub fn add(&mut self, tracks: &[Track]) -> Result<(), Error> {
        if self.result.tracks == 0 && !tracks.is_empty() {
            self.time(&tracks[..tracks.len().min(CLOSER_LOOK)])?;
            if self.wants_sweep {
                self.result.sweep =
                    sweep(self.detector, &self.options, &self.result.references, tracks)?;
            }
            if self.wants_projection {
                self.result.projection =
                    Projection::of_tracks("these tracks", self.detector, &self.options, tracks)?;
            }
        }
        self.compare_hits(&self.chosen(tracks))?;
        self.result.tracks += tracks.len() as u64;

        let fits = self.references.iter().map(|reference| reference.plain.fit(tracks));
        let references: Vec<Vec<Fit>> = fits.collect::<Result<_, _>>()?;
        let (detector, options, detailed) = (self.detector, &self.options, self.layers.is_some());
        let add = |row: &mut Row, fits: &[Fit]| {
            let all = tracks.iter().zip(fits).zip(&references[row.reference]);
            let each = || all.clone().map(|((track, fit), reference)| (track, fit, reference));
            let Row { quality, shifts, details, .. } = row;
            rayon::scope(|scope| {
                scope
                    .spawn(|_| each().for_each(|(track, fit, _)| quality.add(options, track, fit)));
                if detailed {
                    scope.spawn(|_| {
                        for (track, fit, reference) in each() {
                            details.add(detector, options, track, fit, reference);
                        }
                    });
                }
                each().for_each(|(track, fit, reference)| shifts.add(track, fit, reference));
            });
        };

        for (row, fits) in self.result.references.iter_mut().zip(&references) {
            add(row, fits);
        }
        add(&mut self.result.floor, &references[0].iter().map(rounded).collect::<Vec<_>>());
        for (row, backend) in self.result.rows.iter_mut().zip(&self.backends) {
            add(row, &backend.plain.fit(tracks)?);
        }
        Ok(())
    }

    fn time(&mut self, tracks: &[Track]) -> Result<(), Error> {
        let rows = self.result.references.iter_mut().chain(&mut self.result.rows);
        for (row, contender) in rows.zip(self.references.iter().chain(&self.backends)) {
            row.tracks_per_s = contender.plain.time(tracks, 1)?.tracks_per_s();
        }
        Ok(())
    }

    /// Those of `tracks` that get the closer look.
    fn chosen(&self, tracks: &[Track]) -> Vec<Track> {
        match self.closer_look {
            CloserLook::First => {
                tracks.iter().take(CLOSER_LOOK - self.result.looked_at as usize).cloned().collect()
            }
            CloserLook::Spread { per_event, last_event } => {
                let events = tracks.chunk_by(|a, b| a.event == b.event);
                let early = events.filter(|tracks| tracks[0].event <= last_event);
                early.flat_map(|tracks| tracks.iter().take(per_event)).cloned().collect()
            }
        }
    }

    fn compare_hits(&mut self, tracks: &[Track]) -> Result<(), Error> {
        self.result.looked_at += tracks.len() as u64;
        let contenders = self.references.par_iter().chain(&self.backends);
        let fits = contenders.map(|contender| contender.with_states.fit(tracks));
        let fits: Vec<Vec<Fit>> = fits.collect::<Result<_, _>>()?;

        let rows = self.result.references.par_iter_mut().chain(&mut self.result.rows);
        rows.zip(&fits).for_each(|(row, own)| {
            for (fit, reference) in own.iter().zip(&fits[row.reference]) {
                row.shifts.add_residuals(fit, reference);
                if let Some(layers) = &self.layers {
                    layers.add(&mut row.details.by_layer, fit, reference);
                }
            }
        });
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
}

fn rounded(fit: &Fit) -> Fit {
    let mut fit = fit.clone();
    if let Ok(solution) = &mut fit.result {
        let numbers = solution.perigee.iter_mut().chain(solution.covariance.iter_mut());
        numbers.for_each(|x| *x = f64::from(*x as f32));
    }
    fit
}
