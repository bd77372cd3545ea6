//! traccc's own events, against traccc's own fits of them.

use helixfit::io::Source;
use helixfit_report::quality_text;

use crate::acts::{beside, read, shared};
use crate::stage::{Stage, distance, quantile};

fn stage(set: &str, inflate: Option<f64>) -> Stage {
    let mut source = Source::new(shared(&format!("traccc/{set}")));
    source.seeds = inflate.map(|_| source.folder.join("traccc-seeds.csv"));
    let mut stage = read(&source);
    stage.options.inflate = inflate.unwrap_or(1.0);
    stage
}

#[test]
#[ignore = "needs ../shared"]
fn the_toy_detector_is_fitted_whole_and_as_traccc_fits_it() {
    let rows = beside(&stage("toy", None), "f64", &shared("traccc/toy/traccc-fit.csv"));
    let mut distances = Vec::new();
    for (traccc, fit) in rows.iter().filter(|(row, _)| row.0["status"] == "SUCCESS") {
        assert_eq!(fit.first_surface.to_string(), traccc.0["geometry_id"]);
        let (state, sigmas) = traccc.state("");
        distances.push(distance(&fit.first.parameters, &state, &sigmas));
    }
    let found = [0.5, 0.9].map(|fraction| quantile(&distances, fraction));
    println!("{} fitted; median and p90 from traccc's {found:.3?} σ", rows.len());
    assert!(rows.len() == 1000 && found[0] <= 0.15 && found[1] <= 0.7);
}

/// traccc's own shifts from double to single precision have a median of 0.003 σ and a p99 of 0.12.
#[test]
#[ignore = "needs ../shared"]
fn the_preset_loses_what_traccc_loses_in_single_precision() {
    let stage = stage("toy", Some(1000.0));
    let mut shifts = Vec::new();
    for (single, double) in stage.solve("cpu-f32:traccc").iter().zip(stage.solve("f64:traccc")) {
        let sigmas = double.first.variances.map(f64::sqrt);
        shifts.push(distance(&single.first.parameters, &double.first.parameters, &sigmas));
    }
    for (fraction, published) in [(0.5, 0.003), (0.99, 0.12)] {
        let found = quantile(&shifts, fraction);
        println!("quantile {fraction}: {found:.4} σ");
        assert!((published / 3.0..published * 3.0).contains(&found));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_wire_track_is_fitted_on_the_right_sides() {
    for spec in ["f64", "cpu-f32:fast"] {
        let quality = stage("wires", Some(100.0)).quality(spec);
        println!("{spec}: {}", quality_text(&quality));
        assert_eq!((quality.fitted, quality.absurd), (300, 0));
        assert!(
            quality.pulls[..5]
                .iter()
                .all(|pulls| (pulls.core.width().unwrap() - 1.0).abs() <= 0.15 && pulls.tails == 0)
        );
    }
    let unseeded = stage("wires", None).quality("f64");
    assert!(unseeded.failures["needs_seed"] == 300 && unseeded.warnings()[0].contains("--seeds"));
}
