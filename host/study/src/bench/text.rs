//! The results for a terminal.

use std::fmt::{self, Display, Formatter};

use super::results::{Results, Speed};
use super::runs::Runs;
use crate::text::{Table, significant};
use helixfit_engine::backend::Spec;

pub(super) fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| significant(value, 3))
}

fn spread(runs: &Runs) -> String {
    runs.spread.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

impl Results {
    /// The machine and the build, on one line.
    pub(super) fn origin(&self) -> String {
        let card = self.machine.card.as_ref();
        let card = card.map(|card| format!(" and {} with CUDA {}", card.name, card.cuda));
        let (version, build, cpu) = (&self.version, &self.build, &self.machine.cpu);
        format!("helixfit {version}, {build} build, on {cpu}{}", card.unwrap_or_default())
    }

    fn speeds(&self) -> Table {
        let mut table = Table::new(&[
            ("", &["backend", "threads"]),
            ("kernel", &["tracks/s", "steps/s", "spread"]),
            ("total", &["tracks", "tracks/s", "spread"]),
            ("", &["fits"]),
        ]);
        for (index, input) in self.workloads.iter().enumerate() {
            if self.workloads.len() > 1 {
                table.push([input.name.clone()]);
            }
            let indent = if self.workloads.len() > 1 { "  " } else { "" };
            for speed in &self.backends {
                let timed = &speed.workloads[index];
                table.push([
                    format!("{indent}{}", speed.label()),
                    speed.threads.to_string(),
                    figure(timed.kernel.tracks_per_s),
                    figure(timed.kernel.median().map(|seconds| timed.steps as f64 / seconds)),
                    spread(&timed.kernel),
                    format!("{}{}", timed.total.tracks, if timed.repeated { "*" } else { "" }),
                    figure(timed.total.tracks_per_s),
                    spread(&timed.total),
                    timed.verdict.clone(),
                ]);
            }
        }
        table
    }

    fn scores(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = &self.score.name;
        let Some(best) = self.best() else {
            return writeln!(f, "No {name}: {}.", self.score.withheld.as_deref().unwrap_or("none"));
        };
        let points =
            |speed: &Speed| speed.score.map_or("none".into(), |score| format!("{score:.1}"));
        if self.backends.len() > 1 {
            let mut table = Table::new(&[("", &["backend", "threads", "score"])]);
            for speed in &self.backends {
                table.push([speed.label(), speed.threads.to_string(), points(speed)]);
            }
            writeln!(f, "{table}")?;
        }
        let plural = if best.threads == 1 { "" } else { "s" };
        writeln!(f, "{name} = {} ({}, {} thread{plural})", points(best), best.label(), best.threads)
    }
}

/// What a backend ran on, and what was wrong with its fits.
fn remarks(speed: &Speed) -> impl Iterator<Item = String> {
    let model = speed.spec.parse::<Spec>().ok().and_then(|spec| spec.models());
    let model = model.map(|what| format!(", modelling {what}")).unwrap_or_default();
    let faults = speed.workloads.iter().filter_map(|timed| {
        Some(format!("{} on {}: {}.", speed.spec, timed.name, timed.reason.as_ref()?))
    });
    [format!("{} ran on {}{model}.", speed.spec, speed.hardware)].into_iter().chain(faults)
}

impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.origin())?;
        for input in &self.workloads {
            writeln!(f, "{}: {} tracks, checksum {}", input.name, input.tracks, input.checksum)?;
        }
        if !self.backends.is_empty() {
            writeln!(f, "\n{}", self.speeds())?;
            if self.backends.iter().flat_map(|speed| &speed.workloads).any(|timed| timed.repeated) {
                writeln!(f, "* The tracks were repeated to make this many.")?;
            }
            let mut said = Vec::new();
            for remark in self.backends.iter().flat_map(remarks) {
                if !said.contains(&remark) {
                    writeln!(f, "{remark}")?;
                    said.push(remark);
                }
            }
            writeln!(f)?;
            self.scores(f)?;
        }
        self.projection.iter().try_for_each(|projection| write!(f, "\n{projection}"))
    }
}
