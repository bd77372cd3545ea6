//! The physicist's quantities against sums over the fits.

use std::collections::HashMap;

use helixfit::detector::builtin;
use helixfit::simulate::{Decay, Settings, Simulator, usual_pt};
use serde_json::Value;

use crate::command::Folder;

const BAD: &str = "cpu-f32:stepper=textbook,trig=approx";

type Cells = HashMap<String, String>;

pub fn cell(row: &Cells, name: &str) -> f64 {
    row[name].parse().unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The mean of `values`, and its standard error.
fn mean(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let values = Vec::from_iter(values);
    let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
    [mean, values.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt() / count]
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, share: f64) {
    assert!((number(found) / expected - 1.0).abs() < share, "{found} against {expected}");
}

/// The mass of two muons in MeV, by the formula in pT, η and φ.
fn mass(pair: [&Cells; 2]) -> f64 {
    let [(pt1, eta1), (pt2, eta2)] = pair.map(|row| {
        let theta = cell(row, "theta");
        (theta.sin() / cell(row, "qop").abs(), -(theta / 2.0).tan().ln())
    });
    let opening = (eta1 - eta2).cosh() - (cell(pair[0], "phi") - cell(pair[1], "phi")).cos();
    1e3 * (2.0 * pt1 * pt2 * opening).sqrt()
}

#[test]
fn the_scale_the_units_and_the_peak_are_those_of_the_fits() {
    let folder = Folder::new();
    folder.ok("simulate -o events --decay z --tracks 400 --eta 2");
    folder.ok(&format!("fit events -b {BAD} -o own.csv"));
    folder.ok("fit events -b f64:stepper=textbook -o reference.csv");
    let (own, reference) = (folder.rows("own.csv"), folder.rows("reference.csv"));
    let row = &folder.document(&format!("compare events -b {BAD}"))["backends"][0];
    let flips = number(&row["route_flips"]);
    assert!(row["fitted"] == 400 && flips == 0.0, "{flips} flips");
    let pairs = || own.iter().zip(&reference);

    let scale = |(a, b): (&Cells, &Cells)| cell(b, "qop") / cell(a, "qop") - 1.0;
    let [all, error] = mean(pairs().map(scale));
    assert_near(&row["momentum_scale"]["mean"], all, 1e-5);
    assert_near(&row["momentum_scale"]["error"], error, 1e-5);
    let of_charge =
        |sign: f64| mean(pairs().filter(|(_, it)| cell(it, "qop") * sign > 0.0).map(scale))[0];
    assert_near(
        &row["charge_odd_bias"]["momentum_scale"]["mean"],
        (of_charge(1.0) - of_charge(-1.0)) / 2.0,
        1e-5,
    );

    for (name, parameter, unit) in [("loc0_um", "loc0", 1e3), ("theta_urad", "theta", 1e6)] {
        let sizes = pairs().map(|(a, b)| unit * (cell(a, parameter) - cell(b, parameter)).abs());
        assert_near(&row["shift_in_units"][name]["max"], sizes.fold(0.0, f64::max), 1e-5);
    }

    let masses =
        |rows: &[Cells]| Vec::from_iter(rows.chunks(2).map(|pair| mass([&pair[0], &pair[1]])));
    let [shift, error] = mean(masses(&own).iter().zip(masses(&reference)).map(|(a, b)| a - b));
    assert_eq!(row["mass"]["pairs"], 200);
    assert_near(&row["mass"]["shift_mev"], shift, 1e-3);
    assert_near(&row["mass"]["error_mev"], error, 1e-3);

    let judged = folder.document("judge reference.csv own.csv --events events");
    assert_eq!(judged["backends"][0]["mass"], row["mass"]);
}

#[test]
fn daughters_add_up_to_their_parent_and_a_k_short_flies_before_it_decays() {
    let detector = builtin::tracker();
    // The PDG's masses of the parent and of its daughters in GeV, and its cτ in mm.
    let known = [
        (Decay::Z, 91.188, 0.105_658, 0.0),
        (Decay::Jpsi, 3.0969, 0.105_658, 0.0),
        (Decay::Ks, 0.497_611, 0.139_570, 26.84),
    ];
    for (decay, parent, daughter, length) in known {
        let settings = Settings {
            tracks: 1000,
            pt: usual_pt(decay),
            vertex_spread: [0.0; 3],
            ..Settings::default()
        };
        let event = Simulator::new(&detector, &settings).unwrap().with_decay(decay).event(0);
        let mut particles = event.missed;
        particles.extend(event.tracks.iter().map(|track| (track.id, track.truth.unwrap())));
        particles.sort_by_key(|&(id, _)| id);

        let (mut masses, mut flights) = (Vec::new(), Vec::new());
        for pair in particles.chunks(2) {
            let [a, b] = [pair[0].1, pair[1].1];
            assert_eq!((a.charge, b.charge, a.vertex, a.pdg), (-1.0, 1.0, b.vertex, -b.pdg));
            let energy = a.momentum.norm().hypot(daughter) + b.momentum.norm().hypot(daughter);
            let momentum = (a.momentum + b.momentum).norm();
            masses.push((energy * energy - momentum * momentum).sqrt());
            flights.push(a.vertex.norm() * parent / momentum);
        }
        masses.sort_by(f64::total_cmp);
        // Half of a Breit-Wigner lies within its full width.
        let (peak, width) = (masses[250], masses[375] - masses[125]);
        assert!(
            (peak / parent - 1.0).abs() < 3e-3
                && (width - decay.width()).abs() < 0.2 * decay.width() + 1e-3,
            "{peak} {width}"
        );
        assert!((mean(flights)[0] - length).abs() <= 0.15 * length);
    }
}

#[test]
fn the_peak_of_a_k_short_is_taken_at_its_vertex_with_the_mass_of_pions() {
    let folder = Folder::new();
    folder.ok("simulate -o events --decay ks --tracks 300 --pt 1:2 --eta 1");
    let mass = &folder.document("compare events -b cpu-f32")["backends"][0]["mass"];
    assert!(
        number(&mass["pairs"]) > 100.0 && number(&mass["reference_width_mev"]) < 15.0,
        "{mass}"
    );
}

#[test]
fn a_selection_keeps_the_tracks_within_all_of_its_ranges() {
    let folder = Folder::new();
    folder.ok("simulate -o events --tracks 300");
    folder.ok("fit events -o all.csv");
    let particles = folder.rows("events/event000000000-particles.csv");
    let fits = folder.rows("all.csv");
    let is_kept = |(particle, fit): &(&Cells, &Cells)| {
        let pt = cell(particle, "px").hypot(cell(particle, "py"));
        (1.0..=20.0).contains(&pt)
            && (cell(particle, "pz") / pt).asinh() < 1.0
            && cell(fit, "n_measurements") >= 12.0
    };
    let expected = particles.iter().zip(&fits).filter(is_kept).count();
    assert!((20..150).contains(&expected));

    let select = "--select pt=1:20,eta=:1,pdg=13,hits=12:";
    assert_eq!(folder.ok(&format!("fit events {select}")).lines().count(), expected + 1);
    assert_eq!(folder.document(&format!("compare events -b cpu-f32 {select}"))["tracks"], expected);
    assert_eq!(
        folder.document(&format!("judge all.csv all.csv --events events {select}"))["tracks"],
        expected
    );
    assert_eq!(folder.document("compare events -b cpu-f32 --select pdg=211")["tracks"], 0);
    for bad in ["pt=3:1", "p=1:", "pt", "eta=a:b", "pt=nan"] {
        assert_eq!(folder.run(&format!("compare events --select {bad}")).status, 2, "{bad}");
    }

    // Without the truth, the cuts are on the fits.
    std::fs::remove_file(folder.path("events/event000000000-particles.csv")).unwrap();
    let stiff =
        fits.iter().filter(|fit| cell(fit, "theta").sin() / cell(fit, "qop").abs() > 5.0).count();
    assert_eq!(folder.document("compare events -b cpu-f32 --select pt=5:")["tracks"], stiff);
}

#[test]
fn the_verdict_is_the_same_without_the_truth_and_a_disagreement_stands_beside_it() {
    let folder = Folder::new();
    folder.ok("simulate -o events --tracks 600 --pt 10:13");
    let compare =
        || folder.document("compare events --bz -2 -b cpu-f32 -b cpu-f32:stepper=textbook");
    let verdicts = |document: &Value| [0, 1].map(|row| document["backends"][row]["reason"].clone());
    let with_truth = compare();
    assert!(
        with_truth["conclusion"]
            .as_str()
            .unwrap()
            .contains("disagrees with the truth: most charges")
    );
    assert_eq!(with_truth["backends"][0]["verdict"], "pass");
    assert!(verdicts(&with_truth)[1].as_str().unwrap().contains("is biased by"));

    std::fs::remove_file(folder.path("events/event000000000-particles.csv")).unwrap();
    assert_eq!(verdicts(&compare()), verdicts(&with_truth));
}
