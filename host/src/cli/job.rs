//! An opened input, and going through its tracks.

use anyhow::{Result, ensure};
use helixfit::event::Track;
use helixfit::{Options, Tracks};
use helixfit_study::sample::{Digest, Sample};
use helixfit_study::selection::{Selection, Selector};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{say, warn};

/// An opened input.
pub struct Job {
    pub sample: Sample,
    pub options: Options,
    pub selection: Selection,
    /// Where the tracks are from, for people.
    pub place: String,
    /// The same with the field.
    pub description: String,
}

impl Job {
    /// The first `count` tracks, and whether there are more. Reading stops there.
    pub fn first(&self, count: usize) -> Result<(Vec<Track>, bool)> {
        let (mut tracks, mut digest) = (Vec::new(), Digest::default());
        let streamed = self.sample.stream_into(&mut digest, |block, _| {
            tracks.extend(block.to_vec());
            ensure!(tracks.len() <= count, "there are enough tracks");
            Ok(())
        });
        let has_more = tracks.len() > count;
        if has_more {
            digest.notes.iter().for_each(warn);
            say(format_args!("{}: the first {count} tracks", self.description));
            tracks.truncate(count);
        } else {
            streamed?;
            self.summarise(digest);
        }
        Ok((tracks, has_more))
    }

    /// Hands `take` the tracks a block at a time, with progress on a terminal, then says what was read.
    pub fn stream(&self, take: impl FnMut(Tracks) -> Result<()>) -> Result<()> {
        self.blocks(take).map(|digest| self.summarise(digest))
    }

    /// The same without saying it.
    pub fn blocks(&self, mut take: impl FnMut(Tracks) -> Result<()>) -> Result<Digest> {
        let selector = Selector::new(&self.selection, self.sample.detector(), &self.options)?;
        let (bar, mut read, mut kept) = (progress(self.sample.event_numbers().len())?, 0, 0);
        let streamed = self.sample.stream(|tracks, events| {
            read += tracks.len();
            let tracks = selector.apply(tracks)?;
            kept += tracks.len();
            take(tracks).inspect(|()| bar.set_position(events as u64))
        });
        bar.finish_and_clear();
        if streamed.is_ok() && !self.selection.is_empty() {
            say(format_args!("--select keeps {kept} of {read} tracks"));
        }
        streamed
    }

    pub fn summarise(&self, Digest { census, notes, .. }: Digest) {
        notes.iter().for_each(warn);

        let counts = [
            (census.empty_events, "empty events"),
            (census.noise_measurements, "noise measurements"),
            (census.particles_without_hits, "particles without hits"),
            (
                census.tracks_without_seed,
                "tracks not in the seeds file, which were seeded from their hits",
            ),
        ];
        let others = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"));
        let (events, measurements) = (census.events, census.measurements);
        let plural = if events == 1 { "" } else { "s" };
        say(format_args!(
            "{}: {events} event{plural}, {measurements} measurements{}",
            self.description,
            others.collect::<String>()
        ));
    }
}

/// A bar for so many `events`, which only a terminal shows.
pub fn progress(events: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len} events, {eta} left")?;
    Ok(ProgressBar::new(events as u64).with_style(style))
}
