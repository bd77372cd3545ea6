//! `helixfit bench`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use helixfit::bench::measure;
use helixfit::report::{Table, significant};
use helixfit::{Spec, backend};
use serde_json::json;

use super::Ending;
use super::input::Input;
use super::output::{Sink, report};

/// Time the fit: the kernel alone, and in total from tracks in memory
#[derive(Args)]
pub struct Bench {
    /// A backend to time; repeat it for more [default: all that this machine has]
    #[arg(short, long = "backend", value_name = "SPEC")]
    backends: Vec<Spec>,
    /// The number of timed runs
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Also write the figures as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

/// The specs that were named, or else all that this machine has. Each of them can run here.
pub(super) fn to_time(mut specs: Vec<Spec>) -> Result<Vec<Spec>> {
    if specs.is_empty() {
        let all = ["f64", "cpu-f64", "cpu-f32", "cuda-f64", "cuda-f32", "cuda-f32:fast"];
        let usable = if backend::card_name().is_ok() { &all[..] } else { &all[..3] };
        specs = usable.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    }
    specs.iter().try_for_each(Spec::check)?;
    Ok(specs)
}

impl Bench {
    pub(super) fn run(self) -> Result<Ending> {
        let specs = to_time(self.backends)?;
        let (job, json) = (self.input.open()?, Sink::optional(self.json.as_deref())?);
        let mut tracks = Vec::new();
        job.stream(|block| {
            tracks.extend(block);
            Ok(())
        })?;

        let columns =
            ["backend", "threads", "kernel tracks/s", "kernel steps/s", "total tracks/s", "on"];
        let (mut table, mut speeds) = (Table::new(&[("", &columns)]), Vec::new());
        for spec in &specs {
            let speed =
                measure(job.sample.detector(), &job.options, spec, &tracks, self.repeats.into())?;
            let rates = [speed.fit_tracks_per_s, speed.fit_steps_per_s, speed.total_tracks_per_s];
            let model =
                if speed.speed_is_modelled { ", modelling NVIDIA's instructions" } else { "" };
            let mut cells = vec![speed.spec.clone(), speed.threads.to_string()];
            cells.extend(rates.map(|rate| rate.map_or("-".into(), |rate| significant(rate, 3))));
            table.push(cells.into_iter().chain([speed.hardware.clone() + model]));
            speeds.push(speed);
        }
        report(table, json, &json!({ "format": 1, "backends": speeds }))?;
        Ok(Ending::Done)
    }
}
