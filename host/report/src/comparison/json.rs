//! A comparison for scripts. `docs/outputs.md` describes the fields.

use helixfit_study::compare::{Comparison, Efficiency, MassPeak, MovedTrack, Overlap, Row};
use helixfit_study::parameters::NAMES;
use helixfit_study::shifts::Spread;
use helixfit_study::statistics::{Gaussian, Mean, Pulls, Quantiles, RoughQuantiles};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::Judged;
use super::conclusion::Conclusion;
use super::curves::{self, Curve, Curves, OfHits, Point};
use super::physics::{MEV_PER_GEV, UNITS};

const FORMAT: u32 = 1;

/// The document of `compare --json`, with a `tolerance` in σ.
pub fn comparison_json(comparison: &Comparison, tolerance: f64) -> Value {
    let judged = Judged::new(comparison, tolerance);
    let backends = judged.rows.par_iter().map(|(backend, verdict)| {
        let mut entry = row(comparison, backend);
        entry["verdict"] = verdict.name().into();
        entry["reason"] = verdict.reason().into();
        if comparison.tables.is_some() {
            entry["matching"] = matching(&backend.overlap);
        }
        entry
    });
    let references = comparison.references.iter().enumerate().map(|(index, reference)| {
        let mut entry = row(comparison, reference);
        if !comparison.sweep.is_empty() {
            let [median, p99] =
                [0.5, 0.99].map(|it| curve(curves::shift_by_bits(comparison, index, it)));
            entry["plots"]["shift_by_bits"] = json!({ "median": median, "p99": p99 });
        }
        entry
    });
    json!({
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "reference": judged.reference().spec,
        "tracks": comparison.tracks,
        "tolerance": tolerance,
        "pt_range": comparison.floor.shifts.pt_range,
        "conclusion": Conclusion::of(&judged).to_string(),
        "reference_against_truth": judged.reference().quality.disagreement_with_truth(),
        "compared_at": comparison.tables.map_or("perigee".into(), |place| json!(place)),
        "backends": backends.collect::<Vec<_>>(),
        "rounding_floor": row(comparison, &comparison.floor),
        "references": references.collect::<Value>(),
        "detector": { "rz": comparison.drawing.rz.iter().map(|it| line(it)).collect::<Value>(),
            "xy": comparison.drawing.xy.iter().map(|it| line(it)).collect::<Value>() },
    })
}

fn row(comparison: &Comparison, row: &Row) -> Value {
    let (quality, shifts) = (&row.quality, &row.shifts);
    let has_truth = quality.pulls.iter().any(|pulls| pulls.count() > 0);
    let mut entry = json!({
        "spec": row.spec,
        "reference": comparison.references[row.reference].spec,
        "fitted": quality.fitted,
        "failed": quality.failed(),
        "failures": quality.failures,
        "lost": shifts.lost,
        "cut_flips": shifts.cut_flips,
        "outliers": quality.outliers,
        "absurd_chi2": quality.absurd,
        "repaired_variances": quality.repairs,
        "chi2_per_ndf": quality.chi2_per_ndf(),
        "tracks_per_s": row.tracks_per_s,
        "speed_is_modelled": row.modelled,
        "fits_from": row.fits_from,
        "hit_residuals_from": row.hit_residuals_from,
        "shift": shift(comparison, &shifts.overall()),
        "pull": has_truth.then(|| by_parameter(comparison, |i| pull(&quality.pulls[i]))),
        "hit_residual": { "shift": sizes(&shifts.residual_shift), "pull": pull(&shifts.residual_pulls) },
        "by_pt": shifts.by_pt.iter().map(|(it, spread)| bin(comparison, "pt", json!(it.edges()), spread)).collect::<Value>(),
    });
    for (name, value) in since_format_2(comparison, row) {
        entry[name] = if comparison.is_of_format_1 { Value::Null } else { value };
    }
    entry["worst_tracks"] = row.details.worst.tracks().iter().map(moved_track).collect();
    entry["plots"] = plots(Curves { comparison, row });
    entry
}

/// The fields of a row that a part of format 1 has nothing for.
fn since_format_2(comparison: &Comparison, row: &Row) -> [(&'static str, Value); 11] {
    let (shifts, accuracy) = (&row.shifts, &row.details.accuracy);
    let of_momentum = |it: Option<Mean>| mean(it.filter(|_| !comparison.is_field_free));
    let mut odd = by_parameter(comparison, |i| mean(shifts.charge_odd_bias(i)));
    odd["momentum_scale"] = of_momentum(shifts.differences.charge_odd_scale());
    let in_units =
        UNITS[..comparison.listed_parameters()].iter().enumerate().map(|(i, &(name, _, unit))| {
            let (size, signed) = (&shifts.differences.size[i], &shifts.differences.signed[i]);
            let figures = [size.median(), size.p99(), size.max(), signed.mean()];
            let [median, p99, max, mean] = figures.map(|it| it.map(|it| rounded(it * unit)));
            (name, json!({ "median": median, "p99": p99, "max": max, "mean": mean }))
        });
    let efficiency = |name: &str, edges: [f64; 2], counts: &Efficiency| json!({ name: edges, "tracks": counts.tracks, "fitted": counts.fitted, "efficiency": counts.value() });
    let resolution = |name: &str, edges: [f64; 2], sizes: &[RoughQuantiles; 6]| {
        let resolution = by_parameter(comparison, |i| sizes[i].quantile(curves::ONE_SIGMA).into());
        json!({ name: edges, "tracks": sizes[0].count(), "resolution": resolution })
    };
    [
        ("route_flips", shifts.route_flips.into()),
        ("without_perigee", shifts.without_perigee.into()),
        (
            "by_eta",
            shifts
                .by_eta()
                .map(|(it, spread)| bin(comparison, "eta", json!(it.edges()), spread))
                .collect(),
        ),
        (
            "by_phi",
            shifts
                .by_phi()
                .map(|(it, spread)| bin(comparison, "phi", json!(it.edges()), spread))
                .collect(),
        ),
        (
            "by_charge",
            shifts
                .by_charge()
                .map(|(it, spread)| bin(comparison, "charge", it.into(), spread))
                .collect(),
        ),
        ("momentum_scale", of_momentum(shifts.differences.momentum_scale())),
        ("charge_odd_bias", odd),
        ("shift_in_units", in_units.collect()),
        ("mass", comparison.decay.map(|decay| mass(json!(decay), &row.mass)).into()),
        (
            "efficiency",
            json!({
                "by_pt": Value::from_iter(accuracy.efficiency_by_pt.iter().map(|(bin, it)| efficiency("pt", bin.edges(), it))),
                "by_eta": Value::from_iter(accuracy.efficiency_by_eta.iter().map(|(bin, it)| efficiency("eta", bin.edges(), it))),
            }),
        ),
        (
            "resolution",
            json!({
                "by_pt": Value::from_iter(accuracy.by_pt.iter().map(|(bin, it)| resolution("pt", bin.edges(), it))),
                "by_eta": Value::from_iter(accuracy.by_eta.iter().map(|(bin, it)| resolution("eta", bin.edges(), it))),
            }),
        ),
    ]
}

fn mass(decay: Value, peak: &MassPeak) -> Value {
    let mev = |gev: Option<f64>| gev.map(|gev| rounded(gev * MEV_PER_GEV));
    json!({
        "decay": decay,
        "pairs": peak.shift.count(),
        "shift_mev": mev(peak.shift.mean()),
        "error_mev": mev(peak.shift.error_of_mean()),
        "scatter_mev": mev(peak.shift.width()),
        "width_mev": mev(peak.residual.width()),
        "reference_width_mev": mev(peak.reference_residual.width()),
        "widening_mev": mev(peak.widening()),
    })
}

fn matching(overlap: &Overlap) -> Value {
    json!({
        "by": overlap.keys,
        "matched": overlap.matched,
        "only_in_reference": overlap.only_in_reference,
        "only_here": overlap.only_here,
        "without_key": overlap.without_key,
        "mismatches": overlap.mismatches(),
    })
}

fn moved_track(track: &MovedTrack) -> Value {
    json!({
        "track": format!("{}:{}", track.event, track.id),
        "parameter": NAMES.get(track.parameter),
        "shift": track.shift,
        "pt": track.pt,
        "eta": track.eta,
        "hits": line(&track.hits),
        "path": line(&track.path),
    })
}

fn plots(curves: Curves) -> Value {
    let comparison = curves.comparison;
    let by_parameters: [(&str, Curve); 10] = [
        ("shift_by_pt", |it, i| it.shift_by_pt(i)),
        ("shift_by_eta", |it, i| it.shift_by_eta(i)),
        ("shift_histogram", |it, i| it.shift_histogram(i)),
        ("mean_by_charge", |it, i| it.mean_by_charge(i)),
        ("mean_by_eta", |it, i| it.mean_by_eta(i)),
        ("mean_by_phi", |it, i| it.mean_by_phi(i)),
        ("pull_histogram", |it, i| it.pull_histogram(i)),
        ("residual_histogram", |it, i| it.residual_histogram(i)),
        ("resolution_by_pt", |it, i| it.resolution_by_pt(i)),
        ("resolution_by_eta", |it, i| it.resolution_by_eta(i)),
    ];
    let by_layers: [(&str, OfHits); 4] = [
        ("hit_size", curves::HIT_SIZE),
        ("hit_shift", curves::HIT_SHIFT),
        ("hit_pull_width", curves::HIT_PULL_WIDTH),
        ("hit_pull_tails", curves::HIT_PULL_TAILS),
    ];
    let mut plots = Value::from_iter(
        by_parameters.map(|(name, of)| (name, by_parameter(comparison, |i| curve(of(curves, i))))),
    );
    plots["residual_gaussian"] =
        by_parameter(comparison, |i| curves.residual_core(i).map(gaussian).into());
    plots["efficiency_by_pt"] = curve(curves.efficiency_by_pt());
    plots["efficiency_by_eta"] = curve(curves.efficiency_by_eta());
    plots["chi2_probability"] = curve(curves.chi2_probability());
    for (name, quantity) in by_layers {
        let both = |discs| {
            Value::from_iter((0..2).map(|k| (NAMES[k], curve(curves.by_layer(discs, k, quantity)))))
        };
        plots[name] = json!({ "barrel": both(false), "discs": both(true) });
    }
    plots
}

fn gaussian((Gaussian { mean, width, area }, tails): (Gaussian, u64)) -> Value {
    json!({ "mean": rounded(mean), "width": rounded(width), "area": rounded(area), "beyond_5_sigma": tails })
}

/// The columns of some points, or nothing if there are none.
fn curve(points: Vec<Point>) -> Value {
    let column = |of: fn(&Point) -> f64| Value::from_iter(points.iter().map(of).map(rounded));
    let [x, y, low, high] =
        [column(|it| it.x), column(|it| it.y), column(|it| it.bar[0]), column(|it| it.bar[1])];
    (!points.is_empty()).then(|| json!({ "x": x, "y": y, "low": low, "high": high })).into()
}

fn line<const N: usize>(points: &[[f32; N]]) -> Value {
    points.iter().map(|point| Value::from_iter(point.map(|it| rounded(it.into())))).collect()
}

/// `x` to seven digits, which hides the order in which shards were summed.
fn rounded(x: f64) -> f64 {
    format!("{x:.6e}").parse().unwrap_or(x)
}

fn mean(mean: Option<Mean>) -> Value {
    mean.map(|it| json!({ "mean": rounded(it.mean), "error": rounded(it.error) })).into()
}

fn bin(comparison: &Comparison, name: &str, place: Value, spread: &Spread) -> Value {
    json!({ name: place, "tracks": spread.tracks(), "shift": shift(comparison, spread) })
}

fn by_parameter(comparison: &Comparison, entry: impl Fn(usize) -> Value) -> Value {
    (0..comparison.listed_parameters())
        .map(|i| (NAMES[i].to_owned(), entry(i)))
        .collect::<Map<_, _>>()
        .into()
}

fn sizes(sizes: &Quantiles) -> Value {
    json!({ "median": sizes.median(), "p99": sizes.p99(), "max": sizes.max() })
}

fn shift(comparison: &Comparison, spread: &Spread) -> Value {
    by_parameter(comparison, |i| {
        let mut entry = sizes(&spread.size[i]);
        entry["mean"] = spread.signed[i].mean().into();
        entry["sigma_p99"] = spread.sigma[i].p99().into();
        entry
    })
}

fn pull(pulls: &Pulls) -> Value {
    json!({ "mean": pulls.core.mean(), "width": pulls.core.width(), "beyond_5_sigma": pulls.tails })
}
