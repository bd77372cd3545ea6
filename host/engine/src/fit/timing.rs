//! How long the kernels take over tracks that are already in their memory.

use std::ops::Range;
use std::time::{Duration, Instant};

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Array, Attempt, GROUP, Stage};
use helixfit_model::tracks::Tracks;
use rayon::prelude::*;

use super::pipeline::{Pipeline, Progress, Workspace};
use super::{CPU_BATCH, unpack};
use crate::backend::Session;
use crate::{Error, Interrupt};

/// A timed run goes over its tracks again until it has lasted this long.
const SHORTEST_RUN: Duration = Duration::from_millis(20);

/// At the start of a whole fit the card waits while all streams sort, so that takes a longer run.
const SHORTEST_WITH_SORTING: Duration = Duration::from_millis(120);

/// A smaller sample is copied until each of a CPU's threads has this many tracks. Otherwise their
/// vectors would be half empty.
const FULL_THREAD: usize = 8 * GROUP;

/// At most so many threads keep a card at work.
const FEEDERS: usize = 16;

/// In a whole fit each has this many streams, so that the card works on one while it sorts for another.
const STREAMS_OF_A_THREAD: usize = 2;

/// A smaller sample is copied until each stream has this many measurements. Otherwise its time would
/// be that of one warp on a nearly idle card.
const FULL_STREAM: usize = 1_200_000;

/// The same for [`Extent::FilterInBrief`].
const BRIEF_STREAM: usize = FULL_STREAM / 4;

/// So many of its tracks in a row are sorted together.
pub(super) const STREAM_WINDOW: usize = 16_384;

/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The filter, along surfaces that are already listed.
    Filter,
    /// The same on a card that is less full. That takes far less time to set up, and may give a lower rate.
    FilterInBrief,
    /// The whole fit: ordering, seeding, routing, the filter, and the choice of the tracks for a
    /// further attempt.
    Whole,
}

/// How long a backend takes over tracks that are already in its memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The tracks that reached the filter.
    pub tracks: usize,
    /// The surfaces that they list, each counted once and without padding.
    pub steps: usize,
    /// The tracks of a full batch, with their copies.
    pub batch: usize,
    /// The time of each run, shortest first.
    pub runs: Vec<Duration>,
    /// From the start of the first run to the end of the last.
    pub period: Range<Instant>,
}

impl Timing {
    /// The rate of the median run, or nothing without tracks.
    pub fn tracks_per_s(&self) -> Option<f64> {
        let mut seconds: Vec<_> = self.runs.iter().map(Duration::as_secs_f64).collect();
        median(&mut seconds).map(|seconds| self.tracks as f64 / seconds)
    }
}

/// The middle of some timings, which it sorts on the way.
pub fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

/// How many of some `tracks` a card is timed on, how many copies of them, and how many make one batch.
/// All are on the card at once, so they must fit into the `room` of its `streams`. Each is `full`
/// with so many measurements.
fn card_load(
    [tracks, readings]: [usize; 2],
    streams: usize,
    full: usize,
    room: usize,
) -> [usize; 3] {
    let (readings, count) = (readings.max(1), tracks.min(streams * room));
    let copies = (full * streams).div_ceil(readings).min(streams * room / count.max(1));
    [count, copies, (count * copies).div_ceil(streams).min(full * 2 * tracks / readings)]
}

/// The same for a CPU. Each of its `threads` gets as many batches as any other.
fn cpu_load(tracks: usize, threads: usize) -> [usize; 3] {
    let copies = (FULL_THREAD * threads).div_ceil(tracks.max(1));
    let batches = (tracks * copies).div_ceil(CPU_BATCH).next_multiple_of(threads);
    [tracks, copies, (tracks * copies).div_ceil(batches.max(1)).next_multiple_of(GROUP)]
}

/// A batch in a backend's memory.
type Loaded<'p, F> = (Box<dyn Session<F> + 'p>, Workspace<F>);

/// One stream's part of a timed run, with the tracks and the steps that it has.
type Share<'p, F> = (Vec<Loaded<'p, F>>, [usize; 2]);

impl<F: Float> Pipeline<F> {
    pub(super) fn measure(
        &self,
        extent: Extent,
        tracks: &Tracks,
        repeats: usize,
    ) -> Result<Timing, Error> {
        let (count, threads) = (tracks.len(), rayon::current_num_threads());
        let is_card = self.processor.traits().is_card;
        let (together, shortest) = match is_card && extent == Extent::Whole {
            true => (STREAMS_OF_A_THREAD, SHORTEST_WITH_SORTING),
            false => (1, SHORTEST_RUN),
        };
        // Whole copies follow each other, and no window that is sorted holds a track twice.
        let ([count, copies, size], window) = if is_card {
            let longest = tracks.iter().map(|track| track.readings().len()).max().unwrap_or(0);
            let attempt = Attempt::first(self.setup.plan(), self.setup.scope, longest);
            let room = self.processor.room(&attempt)?;
            let streams = FEEDERS.min(threads) * together;
            let full = if extent == Extent::FilterInBrief { BRIEF_STREAM } else { FULL_STREAM };
            let load = card_load([count, tracks.readings().len()], streams, full, room);
            (load, STREAM_WINDOW.min(load[0]))
        } else {
            (cpu_load(count, threads), CPU_BATCH.min(count))
        };
        let starts = (0..count * copies).into_par_iter().step_by(size.max(1));
        let rows =
            |start: usize| (start..(start + size).min(count * copies)).map(move |row| row % count);
        let mut shares: Vec<_> = starts
            .map(|start| self.share(extent, tracks, rows(start), window))
            .collect::<Result<_, _>>()?;
        let [tracks, steps] =
            [0, 1].map(|i| shares.iter().map(|share| share.1[i]).sum::<usize>() / copies);

        // To wake the threads and wait for the last must not count for much. So a run that ends too
        // soon is taken again, with more laps.
        let mut laps = 1;
        let mut run = || loop {
            let start = Instant::now();
            let own = shares.par_chunks_mut(together).with_max_len(1);
            own.try_for_each(|own| self.go_round(extent, own, laps, window))?;
            let elapsed = start.elapsed();
            if elapsed >= shortest {
                return Ok(elapsed / laps / copies as u32);
            }
            let more = (1.3 * shortest.div_duration_f64(elapsed)).min(100.0);
            laps = (f64::from(laps) * more).ceil() as u32;
        };
        let timed = if tracks == 0 { 0 } else { repeats };
        let start = Instant::now();
        let mut runs = (0..timed).map(|_| run()).collect::<Result<Vec<_>, Error>>()?;
        runs.sort();
        Ok(Timing { tracks, steps, batch: size, runs, period: start..Instant::now() })
    }

    /// Loads these `rows` and fits them once, which also warms the backend up.
    fn share(
        &self,
        extent: Extent,
        tracks: &Tracks,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        window: usize,
    ) -> Result<Share<'_, F>, Error> {
        Interrupt::check()?;
        let (mut session, mut workspace) = (self.processor.session()?, Workspace::default());
        self.pack(tracks, rows, &mut workspace, |_, _| {})?;
        self.load(&mut *session, &workspace)?;
        let (mut attempts, mut counts) = (Vec::new(), [0, 0]);
        let mut note =
            |Workspace { progress: Progress { queue, attempt }, lists, .. }: &Workspace<F>| {
                let finished =
                    (0..queue.lanes().len()).filter(|&lane| unpack::status(lists, lane).is_some());
                for steps in finished.filter_map(|lane| lists.steps(lane)) {
                    counts = [counts[0] + 1, counts[1] + steps];
                }
                attempts.push(attempt.clone());
            };
        let arrays = [Array::Summaries, Array::Itineraries];
        self.begin(&mut *session, &mut workspace, window)?;
        while self.advance(&mut *session, &mut workspace, &arrays, &mut note)? {}
        if extent == Extent::Whole {
            return Ok((vec![(session, workspace)], counts));
        }

        // Each attempt keeps its itineraries, in a session of its own.
        drop(session);
        workspace.lists = Default::default();
        let routed = attempts.into_iter().map(|attempt| {
            let (mut session, mut workspace) = (self.processor.session()?, workspace.clone());
            workspace.progress.attempt = attempt;
            self.load(&mut *session, &workspace)?;
            self.run(Stage::Route, &mut *session, &mut workspace)?;
            Ok((session, workspace))
        });
        Ok((routed.collect::<Result<_, Error>>()?, counts))
    }

    /// Fits each of the `shares` so many times. It waits for one only after it has started the others.
    fn go_round(
        &self,
        extent: Extent,
        shares: &mut [Share<F>],
        laps: u32,
        window: usize,
    ) -> Result<(), Error> {
        for lap in 0..=laps {
            Interrupt::check()?;
            for (session, workspace) in shares.iter_mut().flat_map(|share| &mut share.0) {
                let session = &mut **session;
                match extent {
                    _ if lap == 0 => {}
                    Extent::Filter | Extent::FilterInBrief => {
                        session.fetch(&[], &workspace.progress.attempt, &mut workspace.lists)?
                    }
                    Extent::Whole => {
                        while self.advance(session, workspace, &[Array::Summaries], |_| {})? {}
                    }
                }
                match extent {
                    _ if lap == laps => {}
                    Extent::Filter | Extent::FilterInBrief => {
                        self.run(Stage::Fit, session, workspace)?
                    }
                    Extent::Whole => self.begin(session, workspace, window)?,
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_is_filled_but_never_beyond_its_room() {
        assert_eq!(card_load([2000, 24_000], 16, FULL_STREAM, 200_000), [2000, 800, 100_000]);
        assert_eq!(card_load([2000, 24_000], 16, FULL_STREAM, 3000), [2000, 24, 3000]);
        assert_eq!(card_load([1_000_000, 12_000_000], 16, FULL_STREAM, 3000), [48_000, 1, 3000]);
    }

    #[test]
    fn every_thread_of_a_cpu_gets_full_vectors_and_an_equal_share() {
        assert_eq!(cpu_load(600, 16), [600, 7, 288]);
        assert_eq!(cpu_load(600, 1), [600, 1, 608]);
        assert_eq!(cpu_load(16_384, 16), [16_384, 1, 1024]);
        assert_eq!(cpu_load(17_000, 16), [17_000, 1, 544]);
    }
}
