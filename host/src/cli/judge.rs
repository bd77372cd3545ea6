//! `helixfit judge`

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use helixfit::io::{Source, TracksFrom};
use helixfit_core::profile::SettingError;
use helixfit_io::results::{ColumnMap, FitTable, Place};
use helixfit_model::error::{printable, quoted};
use helixfit_study::compare::Shard;
use helixfit_study::judge::{self, MatchBy};
use helixfit_study::sample::Sample;

use super::Ending;
use super::compare::{Results, arguments, tolerance};
use super::field::{self, FieldArgs};
use super::input::{BeamLine, Share, tracks_from};
use super::job::progress;
use super::output::{say, warn};

const EXAMPLES: &str = "\
A table is the FITS.csv of `helixfit fit`, a folder or a file of ACTS's track_parameters, or any CSV
whose columns --columns names. Only the reference needs errors.

Examples:
  helixfit judge double.csv float.csv --html report.html
  helixfit judge acts-double/ acts-float/ --events events/ --bz 2 --check
  helixfit judge fits.csv mine.csv --columns id=trk,d0=dxy*10,z0=dz*10";

const PLACES: [(&str, Place); 2] = [("perigee", Place::Perigee), ("first", Place::First)];

/// Give the verdict of `compare` on tables of fits, from any fitter
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Judge {
    /// The reference's fits, and then the others of the same tracks
    #[arg(value_names = ["REFERENCE", "OTHER"], num_args = 2.., required = true)]
    tables: Vec<PathBuf>,
    /// The shift that 99% of the tracks must stay within
    #[arg(long, value_name = "SIGMA", default_value_t = 0.1, allow_hyphen_values = true, value_parser = tolerance)]
    tolerance: f64,
    #[command(flatten)]
    results: Results,
    /// Which columns hold what, as QUANTITY=COLUMN[*FACTOR],… With N: before it, for the Nth table alone
    #[arg(long, value_name = "MAP", value_parser = column_map)]
    columns: Vec<(Option<usize>, ColumnMap)>,
    /// What tracks are matched by: id, particle or measurements [default: what suits the tables]
    #[arg(long = "match", value_name = "KEY", value_parser = |word: &str| SettingError::choose(word, "a key", MatchBy::NAMES))]
    match_by: Option<MatchBy>,
    /// Pass over the tracks that a table does not have [default: they are lost]
    #[arg(long)]
    common: bool,
    /// Where the fits are compared: perigee or first [default: perigee, if every table has it]
    #[arg(long, value_name = "PLACE", value_parser = |word: &str| SettingError::choose(word, "a place", &PLACES))]
    at: Option<Place>,
    /// Judge the time too, as a sixth parameter
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    share: Share,
    /// The events that were fitted, which add the pulls and a decay's peak
    #[arg(long = "events", value_name = "DIR", help_heading = "Events")]
    folder: Option<PathBuf>,
    /// Their geometry [default: looked for in DIR]
    #[arg(long, value_name = "FILE", requires = "folder", help_heading = "Events")]
    detector: Option<PathBuf>,
    /// What the ids of the tables name: truth, found, or ACTS's ckf, ambi or kf [default: truth]
    #[arg(long, value_name = "SOURCE", requires = "folder", value_parser = tracks_from, help_heading = "Events")]
    tracks_from: Option<TracksFrom>,
    #[command(flatten, next_help_heading = "Events")]
    field: FieldArgs,
    #[command(flatten, next_help_heading = "Events")]
    beam_line: BeamLine,
}

fn column_map(text: &str) -> Result<(Option<usize>, ColumnMap)> {
    let numbered =
        text.split_once(':').and_then(|(table, map)| Some((table.trim().parse().ok()?, map)));
    Ok((numbered.map(|(table, _)| table), numbered.map_or(text, |(_, map)| map).parse()?))
}

impl Judge {
    pub(super) fn run(self) -> Result<Ending> {
        self.share.start_threads()?;
        let outlets = self.results.open()?;
        let mut tables = self.open_tables()?;
        let mut judge = judge::Judge::new(tables.remove(0), tables, self.at)?;
        (judge.match_by, judge.only_common) = (self.match_by, self.common);
        judge.selection = self.share.select.clone().unwrap_or_default();
        judge.shard = self.share.shard.unwrap_or(judge.shard);
        judge.events = self.open_events()?;
        let has_field = self.field.apply(&mut judge.options, judge.events.as_ref())?;
        judge.options.time = self.time;
        judge.options.beam_line = self.beam_line.position();
        judge.options.check().map_err(helixfit::Error::from)?;

        let mut input = printable(self.folder.as_ref().unwrap_or(&self.tables[0]).display());
        if has_field || self.folder.is_some() {
            input += &format!(", {}", field::describe(&judge.options, !has_field));
        }
        input += &self.beam_line.described();
        input += &self.share.selected();
        let events = judge.event_numbers().len();
        let bar = progress(events)?;
        let judged = judge.run(|done| bar.set_position(done as u64));
        bar.finish_and_clear();
        let (comparison, notes) = judged?;
        notes.iter().for_each(warn);
        let plural = if events == 1 { "" } else { "s" };
        say(format_args!("{input}: {events} event{plural}, {} tracks", comparison.tracks));
        if self.folder.is_some() && comparison.tracks > 0 && !comparison.has_truth() {
            warn(
                "there are no pulls, since the events have no truth for these ids; see --tracks-from",
            );
        }

        let mut origin = judge.origin(&input)?;
        origin.record_command(arguments());
        let shard = self.share.shard.filter(|_| outlets.has_json());
        let part =
            shard.map(|shard| Shard::new(&comparison, origin.clone(), shard, self.tolerance));
        outlets.deliver(comparison, &origin, self.tolerance, part)
    }

    /// Opens each table with the maps that are meant for it. Every mapped column must be somewhere.
    fn open_tables(&self) -> Result<Vec<FitTable>> {
        let (mut tables, mut notes) = (Vec::new(), Vec::new());
        for (number, path) in (1..).zip(&self.tables) {
            let mut columns = ColumnMap::default();
            columns.time = self.time;
            let maps = self.columns.iter().filter(|(table, _)| table.is_none_or(|it| it == number));
            maps.for_each(|(_, map)| columns.extend(map));
            tables.push(FitTable::open(path, &columns, &mut notes)?);
        }
        notes.dedup();
        notes.iter().for_each(warn);
        for (number, map) in &self.columns {
            let meant = number
                .map_or(Some(&tables[..]), |number| tables.get(number.checked_sub(1)?..number));
            let meant = meant.ok_or(anyhow!(
                "--columns takes the number of a table, from 1 to {}",
                tables.len()
            ))?;
            for column in map.columns() {
                let is_there = meant.iter().any(|table| table.has_mapped(column));
                ensure!(
                    is_there,
                    "--columns names {}, but no table that it is meant for has that column",
                    quoted(column)
                );
            }
        }
        Ok(tables)
    }

    fn open_events(&self) -> Result<Option<Sample>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let mut source = Source::new(folder);
        source.detector.clone_from(&self.detector);
        (source.tracks_from, source.uses_material) = (self.tracks_from, false);
        source.time = self.time;
        Ok(Some(Sample::open(&source)?))
    }
}
