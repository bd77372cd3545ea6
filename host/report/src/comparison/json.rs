//! A comparison for scripts. `docs/outputs.md` describes the fields.

use helixfit_core::parameters::NAMES;
use serde_json::{Map, Value, json};

use super::conclusion::conclusion;
use helixfit_study::compare::{Comparison, Row};
use helixfit_study::shifts::Spread;
use helixfit_study::statistics::{Pulls, Quantiles};

const FORMAT: u32 = 1;

/// The document of `compare --json`, with a `tolerance` in σ.
pub fn comparison_json(comparison: &Comparison, tolerance: f64) -> Value {
    let backends = comparison.rows.iter().map(|backend| {
        let (mut entry, verdict) =
            (row(comparison, backend), comparison.verdict(backend, tolerance));
        entry["verdict"] = verdict.name().into();
        entry["reason"] = verdict.reason().into();
        entry
    });
    json!({
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "reference": comparison.references[0].spec,
        "tracks": comparison.tracks,
        "tolerance": tolerance,
        "pt_range": comparison.floor.shifts.pt_range,
        "conclusion": conclusion(comparison, tolerance),
        "backends": backends.collect::<Value>(),
        "rounding_floor": row(comparison, &comparison.floor),
        "references": comparison.references.iter().map(|reference| row(comparison, reference)).collect::<Value>(),
    })
}

fn row(comparison: &Comparison, row: &Row) -> Value {
    let (quality, shifts) = (&row.quality, &row.shifts);
    let by_pt = shifts.by_pt.iter().map(|(bin, spread)| {
        json!({ "pt": bin.edges(), "tracks": spread.tracks(), "shift": shift(spread) })
    });
    let has_truth = quality.pulls.iter().any(|pulls| pulls.core.count() + pulls.tails > 0);
    json!({
        "spec": row.spec,
        "reference": comparison.references[row.reference].spec,
        "fitted": quality.fitted,
        "failed": quality.failed(),
        "failures": quality.failures,
        "lost": shifts.lost,
        "cut_flips": shifts.cut_flips,
        "route_flips": (!comparison.is_of_format_1).then_some(shifts.route_flips),
        "outliers": quality.outliers,
        "absurd_chi2": quality.absurd,
        "repaired_variances": quality.repairs,
        "chi2_per_ndf": quality.chi2_per_ndf(),
        "tracks_per_s": row.tracks_per_s,
        "speed_is_modelled": row.modelled,
        "shift": shift(&shifts.overall()),
        "pull": has_truth.then(|| by_parameter(|i| pull(&quality.pulls[i]))),
        "hit_residual": { "shift": sizes(&shifts.residual_shift), "pull": pull(&shifts.residual_pulls) },
        "by_pt": by_pt.collect::<Value>(),
    })
}

fn by_parameter(entry: impl Fn(usize) -> Value) -> Value {
    (0..5).map(|i| (NAMES[i].to_owned(), entry(i))).collect::<Map<_, _>>().into()
}

fn sizes(sizes: &Quantiles) -> Value {
    json!({ "median": sizes.median(), "p99": sizes.p99(), "max": sizes.max() })
}

fn shift(spread: &Spread) -> Value {
    by_parameter(|i| {
        let mut entry = sizes(&spread.size[i]);
        entry["mean"] = spread.signed[i].mean().into();
        entry["sigma_p99"] = spread.sigma[i].p99().into();
        entry
    })
}

fn pull(pulls: &Pulls) -> Value {
    json!({ "mean": pulls.core.mean(), "width": pulls.core.width(), "beyond_5_sigma": pulls.tails })
}
