//! Running a comparison.

use helixfit_engine::fit::Extent;
use helixfit_engine::{Error, Fitter, Options, Spec};
use helixfit_model::detector::Detector;
use helixfit_model::fits::Fits;
use helixfit_model::tracks::Tracks;
use rayon::prelude::*;

use super::layers::Layers;
use super::sweep::sweep;
use super::twins::Twins;
use super::{Block, Comparison, Drawing, Row, rounded};
use crate::projection::Projection;
use crate::sample::Sample;
use crate::truth::Truth;

/// Hit residuals and speeds are taken from about this many tracks.
pub const CLOSER_LOOK: usize = 2048;

/// The states of a track are large, so those of only this many are held at a time.
const STATES_AT_ONCE: usize = 256;

/// Which tracks have their hit residuals compared.
enum Choice {
    /// The first that come.
    First,
    /// The first few of each event up to this one. They are the same however the sample is sharded.
    FromEachEvent { per_event: usize, last_event: u64 },
}

/// A comparison under way. Give it the tracks a block at a time.
pub struct Comparer<'a> {
    detector: &'a Detector,
    options: Options,
    /// The references and then the backends, as in the result.
    specs: Vec<Spec>,
    fitters: Vec<Fitter<'a>>,
    choice: Choice,
    chosen: Tracks,
    wants_details: bool,
    wants_sweep: bool,
    wants_projection: bool,
    wants_twins: bool,
    twins: Vec<Twins>,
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
        let result = Comparison {
            is_field_free: !options.has_field(),
            is_timed: options.time,
            references: references.iter().map(|spec| Row::new(spec, 0)).collect(),
            floor: Row::floor("f64"),
            rows,
            ..Comparison::default()
        };
        let specs = [&references, specs].concat();
        let fitters = specs.par_iter().with_max_len(1);
        let fitters = fitters.map(|spec| Fitter::new(detector, options, spec));
        Ok(Self {
            detector,
            options: options.clone(),
            fitters: fitters.collect::<Result<_, _>>()?,
            specs,
            choice: Choice::First,
            chosen: Tracks::new(detector),
            wants_details: false,
            wants_sweep: false,
            wants_projection: false,
            wants_twins: false,
            twins: Vec::new(),
            result,
        })
    }

    /// The same for the blocks of `sample`. Its shards then add up to the whole in every count.
    pub fn for_sample(
        sample: &'a Sample,
        options: &Options,
        specs: &[Spec],
    ) -> Result<Self, Error> {
        let mut comparer = Self::new(sample.detector(), options, specs)?;
        comparer.result.decay = sample.decay();
        let events = sample.unsharded_event_numbers();
        let events = &events[..events.len().min(CLOSER_LOOK)];
        if let Some(&last_event) = events.last() {
            let per_event = CLOSER_LOOK.div_ceil(events.len());
            comparer.choice = Choice::FromEachEvent { per_event, last_event };
        }
        Ok(comparer)
    }

    /// Also gathers what the plots of the HTML report need.
    pub fn with_details(mut self) -> Self {
        self.result.drawing = Drawing::of(self.detector);
        Self { wants_details: true, ..self }
    }

    /// Also fits the first tracks with significands of several lengths, in each formulation.
    pub fn with_sweep(self) -> Self {
        Self { wants_sweep: true, ..self }
    }

    /// Also projects the fit's speed on the first tracks, for several cards.
    pub fn with_projection(self) -> Self {
        Self { wants_projection: true, ..self }
    }

    /// Lets a profile's rows on the CPU and on a card share their work, if they give the same bits on
    /// the first tracks. Each row says what it has left to the other.
    pub fn with_shared_work(self) -> Self {
        Self { wants_twins: true, ..self }
    }

    /// Where a backend could not do as its spec asked.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.fitters.iter().filter_map(Fitter::notice)
    }

    /// Fits `tracks` on every backend.
    pub fn add(&mut self, tracks: &Tracks) -> Result<(), Error> {
        if self.result.tracks == 0 && !tracks.is_empty() {
            self.study_the_first(tracks)?;
        }
        self.choose(tracks);
        self.result.tracks += tracks.len() as u64;

        let Self { options, fitters, wants_details, result, .. } = self;
        let truth = Truth::of(tracks, options);
        let block = Block {
            options,
            truth,
            tracks: Some(tracks),
            decay: result.decay,
            wants_details: *wants_details,
        };
        let (references, backends) = fitters.split_at(result.references.len());
        let references = references.iter().map(|fitter| fitter.fit_columns(tracks));
        let references: Vec<Fits> = references.collect::<Result<_, _>>()?;

        let floor = rounded(&references[0]);
        let known =
            result.references.iter_mut().zip(&references).chain([(&mut result.floor, &floor)]);
        let known = known.map(|(row, fits)| (row, Source::Known(fits)));
        let own = result.rows.iter_mut().zip(backends).filter(|(row, _)| row.fits_from.is_none());
        let own = own.map(|(row, fitter)| (row, Source::Fitter(fitter)));
        in_turns(own.chain(known).collect(), |(row, source)| {
            let reference = &references[row.reference];
            match source {
                Source::Known(fits) => row.add(fits, reference, &block),
                Source::Fitter(fitter) => row.add(&fitter.fit_columns(tracks)?, reference, &block),
            }
            Ok(())
        })
    }

    /// Finds the twins, and takes the speeds, the sweep and the projection.
    fn study_the_first(&mut self, tracks: &Tracks) -> Result<(), Error> {
        let Self { options, specs, fitters, result, .. } = self;
        let (first, count) =
            (tracks.select(0..tracks.len().min(CLOSER_LOOK)), result.references.len());
        if self.wants_twins && specs.iter().any(|spec| spec.backend().is_cuda()) {
            let backends = || fitters[count..].par_iter().with_max_len(1);
            backends().try_for_each(Fitter::compile)?;
            let fits: Vec<_> =
                backends().map(|fitter| fitter.fit_columns(&first)).collect::<Result<_, _>>()?;
            self.twins = Twins::find(&specs[count..], &fits);
            self.twins.iter().for_each(|twins| twins.divide_work(&mut result.rows));
        }
        for (row, fitter) in result.references.iter_mut().chain(&mut result.rows).zip(&*fitters) {
            row.tracks_per_s =
                fitter.time_columns(Extent::FilterInBrief, &first, 1)?.tracks_per_s();
        }
        if self.wants_sweep {
            result.sweep = sweep(options, &specs[..count], tracks)?;
        }
        if self.wants_projection {
            result.projection = Projection::of_tracks("these tracks", options, &first)?;
        }
        Ok(())
    }

    /// Keeps those of `tracks` whose hit residuals are compared.
    fn choose(&mut self, tracks: &Tracks) {
        match self.choice {
            Choice::First => {
                self.chosen.extend(tracks.iter().take(CLOSER_LOOK - self.chosen.len()))
            }
            Choice::FromEachEvent { per_event, last_event } => {
                let events = tracks.events();
                let is_among_first =
                    |row: usize| row < per_event || events[row - per_event] != events[row];
                let rows = (0..tracks.len())
                    .filter(|&row| events[row] <= last_event && is_among_first(row));
                self.chosen.extend(rows.map(|row| tracks.get(row)));
            }
        }
    }

    /// Compares the hit residuals, and returns all that it has found.
    pub fn finish(self) -> Result<Comparison, Error> {
        let Self { detector, options, specs, fitters, chosen, twins, mut result, .. } = self;
        drop(fitters);
        twins.iter().for_each(|twins| twins.share_fits(&mut result.rows));
        result.looked_at = chosen.len() as u64;
        let (options, layers) =
            (options.with_states(), self.wants_details.then(|| Layers::of(detector)));
        let open = |spec| Fitter::new(detector, &options, spec);
        let (references, backends) = specs.split_at(result.references.len());
        let references: Vec<_> = references.iter().map(open).collect::<Result<_, _>>()?;
        let own = result.rows.par_iter_mut().zip(backends).with_max_len(1);
        let own = own.filter(|(row, _)| row.hit_residuals_from.is_none());
        let mut own: Vec<_> =
            own.map(|(row, spec)| Ok((row, open(spec)?))).collect::<Result<_, Error>>()?;

        for start in (0..chosen.len()).step_by(STATES_AT_ONCE) {
            let tracks = chosen.select(start..chosen.len().min(start + STATES_AT_ONCE));
            let references = references.iter().map(|fitter| fitter.fit_columns(&tracks));
            let references: Vec<Fits> = references.collect::<Result<_, _>>()?;
            let add = |row: &mut Row, fits: &Fits| {
                let reference = &references[row.reference];
                row.shifts.add_residuals(fits, reference);
                layers
                    .iter()
                    .for_each(|layers| layers.add(&mut row.details.by_layer, fits, reference));
            };
            result.references.iter_mut().zip(&references).for_each(|(row, fits)| add(row, fits));
            in_turns(own.iter_mut().collect(), |(row, fitter)| {
                fitter.fit_columns(&tracks).map(|fits| add(row, &fits))
            })?;
        }
        twins.iter().for_each(|twins| twins.share_hit_residuals(&mut result.rows));
        Ok(result)
    }
}

/// Where a row's fits of one block come from.
enum Source<'s, 'a> {
    Known(&'s Fits),
    Fitter(&'s Fitter<'a>),
}

/// Does `work` on one of the `rows` for each thread at a time, so that memory does not grow with
/// their number.
fn in_turns<R: Send>(
    mut rows: Vec<R>,
    work: impl Fn(&mut R) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let mut turns = rows.chunks_mut(rayon::current_num_threads());
    turns.try_for_each(|rows| rows.par_iter_mut().with_max_len(1).try_for_each(&work))
}
