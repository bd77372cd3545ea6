//! ACTS's own events, against ACTS's own fits of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use helixfit::fit::Solution;
use helixfit::io::{FieldSource, Source, TracksFrom};
use helixfit::nalgebra::Vector5;
use helixfit_core::parameters::NAMES;
use helixfit_study::sample::Sample;

use crate::stage::{Stage, assert_unit_pulls, distance, quantile, shift};

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

pub fn read(source: &Source) -> Stage {
    let sample = Sample::open(source).unwrap();
    Stage {
        tracks: sample.tracks().unwrap(),
        detector: sample.detector().clone(),
        options: Default::default(),
    }
}

/// A row of a peer's table.
pub struct Row(pub HashMap<String, String>);

impl Row {
    pub fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }

    /// The columns that `name` gives for each parameter.
    pub fn five(&self, name: impl Fn(&str) -> String) -> Vector5<f64> {
        NAMES.map(|parameter| self.number(&name(parameter))).into()
    }

    /// The state with this prefix, and its σ's.
    pub fn state(&self, prefix: &str) -> (Vector5<f64>, Vector5<f64>) {
        (
            self.five(|p| format!("{prefix}{p}")),
            self.five(|p| format!("{prefix}var_{p}")).map(f64::sqrt),
        )
    }
}

/// Each row of a peer's table, with our fit of its track.
pub fn beside(stage: &Stage, spec: &str, table: &Path) -> Vec<(Row, Solution)> {
    let keys = stage.tracks.iter().map(|track| (track.event.to_string(), track.id.to_string()));
    let fits: HashMap<_, _> = keys.zip(stage.solve(spec)).collect();
    let rows =
        csv::Reader::from_path(table).unwrap().into_deserialize().map(|row| Row(row.unwrap()));
    let pair = |row: Row| {
        let barcode = || {
            ["pv", "sv", "part", "gen", "subpart"]
                .map(|part| &*row.0[&format!("particle_id_{part}")])
                .join("-")
        };
        let fit = fits
            [&(row.0["event"].clone(), row.0.get("particle_id").cloned().unwrap_or_else(barcode))]
            .clone();
        (row, fit)
    };
    rows.map(pair).collect()
}

/// Each set, with the median and the 95th percentile that its distance from ACTS must stay within.
/// They are the manual's figures, with room for their rounding.
const SETS: [(&str, f64, f64); 4] = [
    ("telescope", 1e-5, 4e-5),
    ("generic", 7e-4, 0.004),
    ("generic-strips", 7e-4, 0.004),
    ("generic-nomaterial", 1.5e-3, 0.007),
];

fn stage(set: &str, seeded: bool) -> Stage {
    let mut source = Source::new(shared(&format!("acts/{set}")));
    let has_detector = set.starts_with("telescope") || set == "generic-mapped";
    source.detector = (!has_detector).then(|| shared("acts/generic/detector.json.gz"));
    source.seeds = seeded.then(|| source.folder.join("acts-seeds.csv"));
    source.time = set == "generic-timed";
    let (mut stage, map) = (read(&source), source.folder.join("field.txt.gz"));
    stage.options.field[2] = if set == "telescope" { 1.0 } else { 2.0 };
    stage.options.field_map = map.exists().then(|| FieldSource::new(map).read().unwrap().0);
    (stage.options.material, stage.options.time) = (set != "generic-nomaterial", source.time);
    stage
}

/// The sets with a field map, times or material maps, with limits on their median and 95th percentile.
const REAL_SETS: [(&str, f64, f64); 4] = [
    ("generic-solenoid", 1e-3, 0.006),
    ("telescope-dipole", 0.015, 0.025),
    ("generic-timed", 3e-4, 0.006),
    ("generic-mapped", 5e-4, 0.1),
];

#[test]
#[ignore = "needs ../shared"]
fn with_maps_and_times_the_fit_is_that_of_acts_and_has_unit_pulls() {
    for (set, median, p95) in REAL_SETS {
        let table = shared(&format!("acts/{set}/acts-fit.csv"));
        let from_acts = |(acts, fit): (Row, Solution)| {
            let (state, sigmas) = acts.state("first_");
            let in_time = |first: f64| {
                (first - acts.number("first_time")) / acts.number("first_var_time").sqrt()
            };
            distance(&fit.first.parameters, &state, &sigmas)
                .max(fit.times.map_or(0.0, |it| in_time(it.first).abs()))
        };
        let distances =
            Vec::from_iter(beside(&stage(set, true), "f64", &table).into_iter().map(from_acts));
        let found = [0.5, 0.95, 0.99, 1.0].map(|fraction| quantile(&distances, fraction));
        println!("{set}, first: median, p95, p99 and maximum {found:.5?} σ");
        assert!(found[0] <= median && found[1] <= p95 && found[3] <= 0.5);

        let stage = stage(set, false);
        let quality = stage.quality("f64");
        println!("{set}: {}", helixfit_report::quality_text(&quality));
        assert_eq!(quality.failed(), 0);
        assert_unit_pulls(&quality, 5 + usize::from(stage.options.time), 0.12, set);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn field_maps_give_the_field_that_acts_probed() {
    for (set, file) in [
        ("generic-solenoid", "acts/generic-solenoid/field.txt.gz"),
        ("telescope-dipole", "acts/telescope-dipole/field.txt.gz"),
        ("telescope-dipole", "fields/telescope-dipole.cvf"),
    ] {
        let (map, notes) = FieldSource::new(shared(file)).read().unwrap();
        let probes =
            csv::Reader::from_path(shared(&format!("acts/{set}/field-probes.csv"))).unwrap();
        let probes = probes.into_deserialize().map(|row| Row(row.unwrap()));
        let inside = Vec::from_iter(probes.filter(|probe| !probe.number("bz").is_nan()));
        assert!(notes.is_empty() && inside.len() >= 200);
        for probe in inside {
            let field = map.at(["x", "y", "z"].map(|it| probe.number(it))).unwrap();
            for (own, name) in field.into_iter().zip(["bx", "by", "bz"]) {
                assert!((own - probe.number(name)).abs() < 1e-6, "{file}: {name} of {:?}", probe.0);
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn from_its_seeds_the_fit_is_that_of_acts() {
    for (set, median, p95) in SETS {
        let (mut first, mut perigee, mut sigmas) = (Vec::new(), Vec::new(), Vec::new());
        for (acts, fit) in
            beside(&stage(set, true), "f64", &shared(&format!("acts/{set}/acts-fit.csv")))
        {
            let (state, first_sigmas) = acts.state("first_");
            first.push(distance(&fit.first.parameters, &state, &first_sigmas));
            let (state, perigee_sigmas) = if acts.0.contains_key("mat_qop") {
                acts.state("mat_")
            } else {
                (acts.five(str::to_owned), acts.five(|p| format!("cov_{p}_{p}")).map(f64::sqrt))
            };
            perigee.push(distance(&fit.perigee, &state, &perigee_sigmas));
            let on_first =
                distance(&fit.first.variances.map(f64::sqrt), &first_sigmas, &first_sigmas);
            sigmas.push(distance(&fit.sigmas(), &perigee_sigmas, &perigee_sigmas).max(on_first));
        }
        for (place, distances) in [("first", first), ("perigee", perigee)] {
            let found = [0.5, 0.95, 1.0].map(|fraction| quantile(&distances, fraction));
            println!("{set}, {place}: median, p95 and maximum {found:.5?} σ");
            assert!(found[0] <= median && found[1] <= p95 && found[2] <= 0.5);
        }
        println!("{set}: σ's differ by {:.1e} in the median", quantile(&sigmas, 0.5));
        assert!(quantile(&sigmas, 0.5) <= 1.5e-5);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn from_the_hits_the_pulls_are_unit_gaussians() {
    for (set, ..) in SETS {
        let quality = stage(set, false).quality("f64");
        println!("{set}: {}", helixfit_report::quality_text(&quality));
        assert_eq!(quality.failed(), 0);
        assert_unit_pulls(&quality, 5, 0.1, set);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn single_precision_stays_with_double_on_every_surface() {
    for seeded in [true, false] {
        let mut stage = stage("generic", seeded);
        stage.options.states = true;
        let (mut perigee, mut smoothed) = (Vec::new(), Vec::new());
        for (fit, reference) in stage.solve("cpu-f32").iter().zip(stage.solve("f64")) {
            perigee.push(shift(fit, &reference));
            assert_eq!(fit.states.len(), reference.states.len());
            for (single, double) in
                fit.states.iter().zip(&reference.states).map(|(a, b)| (a.smoothed, b.smoothed))
            {
                assert!(single.variances.min() > 0.0);
                smoothed.push(distance(
                    &single.parameters,
                    &double.parameters,
                    &double.variances.map(f64::sqrt),
                ));
            }
        }
        let found = [quantile(&perigee, 0.99), quantile(&smoothed, 0.99)];
        println!("seeded {seeded}: p99 at the perigee and on all surfaces {found:.5?} σ");
        assert!(found.iter().all(|&p99| p99 <= 0.05));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_states_are_those_of_acts() {
    for (set, ..) in SETS {
        let mut stage = stage(set, true);
        stage.options.states = true;
        let mut distances = Vec::new();
        for (acts, fit) in beside(&stage, "f64", &shared(&format!("acts/{set}/acts-states.csv"))) {
            // We list no passive surface without material.
            let Some(ours) =
                fit.states.iter().find(|on| on.surface.to_string() == acts.0["geometry_id"])
            else {
                assert_eq!(acts.0["measurement_id"], "-1");
                continue;
            };
            assert_eq!(
                ours.measurement.map_or(-1, i128::from).to_string(),
                acts.0["measurement_id"]
            );
            for (prefix, state) in
                [("prd_", ours.predicted), ("flt_", ours.filtered), ("smt_", ours.smoothed)]
            {
                let (parameters, sigmas) = acts.state(prefix);
                let of_sigmas = distance(&state.variances.map(f64::sqrt), &sigmas, &sigmas);
                distances.push(distance(&state.parameters, &parameters, &sigmas).max(of_sigmas));
            }
        }
        let found = [0.5, 0.9].map(|fraction| quantile(&distances, fraction));
        println!("{set}: {} states, median and p90 {found:.5?} σ", distances.len());
        assert!(distances.len() > 100 && found[0] <= 5e-3 && found[1] <= 0.05);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn found_pions_are_fitted() {
    let mut source = Source::new(shared("in-the-wild/acts-stock-output"));
    (source.detector, source.tracks_from) =
        (Some(shared("acts/generic/detector.json.gz")), Some(TracksFrom::Found));
    let mut stage = read(&source);
    stage.options.particle = helixfit::fit::Species::Pion;
    let quality = stage.quality("cpu-f32");
    println!("{}", helixfit_report::quality_text(&quality));
    assert!(quality.fitted > 100 && 100 * quality.fitted >= 98 * stage.tracks.len() as u64);
    assert!((quality.chi2_per_ndf().unwrap() - 1.0).abs() < 0.2);
}
