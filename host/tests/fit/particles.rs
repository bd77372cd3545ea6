//! Particles other than muons.

use helixfit::Status;
use helixfit::detector::{Slab, builtin};
use helixfit::fit::{Hypothesis, Species};
use helixfit::nalgebra::Vector3;
use helixfit_model::trajectory::{Frame, Helix, Magnet};

use crate::stage::{Stage, assert_unit_pulls, telescope};

on_every_backend!(
    each_track_may_have_a_particle_of_its_own,
    a_particle_without_charge_fails_by_name
);

fn of(particle: &str, tracks: usize) -> Stage {
    let particle = Some(particle.parse().unwrap());
    Stage::assuming(builtin::tracker(), tracks, [5.0, 20.0], |options| {
        options.hypothesis = particle
    })
}

fn each_track_may_have_a_particle_of_its_own(spec: &str) {
    let (mut mixed, mut expected) = (of("muon", 1), Vec::new());
    mixed.tracks.clear();
    for particle in ["helium", "muon", "electron", "1000030070"] {
        let mut stage = of(particle, 600);
        expected.extend(stage.fit(spec));
        stage.tracks.iter_mut().for_each(|track| track.hypothesis = stage.options.hypothesis);
        mixed.tracks.extend(stage.tracks);
    }
    assert!(mixed.fit(spec) == expected, "{spec}");
    let quality = mixed.quality(spec);
    assert_unit_pulls(&quality, 5, 0.1, spec);
    assert_eq!((quality.failed(), quality.warnings()), (0, Vec::new()), "{spec}");
}

fn a_particle_without_charge_fails_by_name(spec: &str) {
    let mut stage = of("muon", 2);
    stage.tracks[0].hypothesis = Some(Hypothesis::new(2112, 0.94, 0.0));
    let statuses = Vec::from_iter(stage.fit(spec).iter().map(|fit| fit.status()));
    assert_eq!(statuses, [Status::BadParticle, Status::Ok]);
}

#[test]
fn helium_has_twice_its_rigidity_and_is_missed_if_it_is_taken_for_protons() {
    let mut stage = of("helium", 100);
    for (track, fit) in stage.tracks.iter().zip(stage.solve("cpu-f64")) {
        assert!((fit.pt() / track.truth.unwrap().momentum.xy().norm() - 1.0).abs() < 0.3);
    }
    stage.options.hypothesis = Some(Species::Proton.into());
    assert!(stage.quality("cpu-f64").warnings()[0].contains("have another charge"));
}

#[test]
fn soft_tracks_in_a_field_too_weak_for_them_get_a_warning() {
    let warns = |bz: f64, pt: [f64; 2]| {
        let stage = Stage::simulated(builtin::tracker(), 300, |settings| {
            (settings.field, settings.pt) = ([0.0, 0.0, bz], pt);
        });
        stage.quality("cpu-f64").warnings().iter().any(|it| it.contains("far too small"))
    };
    assert!(warns(0.2, [0.3, 2.0]));
    // Stiff tracks hardly scatter, and without a field the momentum is the user's.
    assert!(!warns(2.0, [0.3, 2.0]) && !warns(2.0, [500.0, 5000.0]) && !warns(0.0, [0.3, 2.0]));
}

#[test]
fn an_electron_scatters_by_rossi_and_greisen() {
    let (position, direction) = (Vector3::x() * 100.0, Vector3::x());
    let electron = Helix { position, direction, qop: 0.5, magnet: Magnet::new([0.0; 3]) };
    let slab = Slab { radiation_length: 100.0, ..Slab::silicon(1.0) };
    let effects = electron.effects(&Frame::from(&telescope()[0]), &slab, &Species::Electron.into());
    // 17.5 MeV / p · √t · (1 + log₁₀(10 t) / 8), at t = 0.01
    assert!((effects.unwrap().theta0 / (0.0175 * 0.5 * 0.1 * 0.875) - 1.0).abs() < 1e-6);
}

#[test]
fn electrons_radiate_by_bethe_and_heitler_and_the_fit_follows_their_mean() {
    let mut stage = Stage::assuming(builtin::telescope(), 4000, [20.0; 2], |options| {
        (options.particle, options.bremsstrahlung) = (Species::Electron, true);
    });
    stage.tracks.retain(|track| track.measurements.len() == 10);
    let slab = stage.detector.surfaces()[0].material.slabs()[0];
    let t = 9.0 * slab.thickness / slab.radiation_length;
    let kept =
        stage.tracks.iter().map(|it| it.measurements[9].truth.unwrap().momentum.norm() / 20.0);
    let [mean, square] =
        [1, 2].map(|n| kept.clone().map(|z| z.powi(n)).sum::<f64>() / kept.len() as f64);
    assert!((mean - (-t).exp()).abs() < 0.006, "{mean} after {t}");
    assert!((square - (-t * 3_f64.log2()).exp()).abs() < 0.008, "{square} after {t}");

    let radiating = stage.quality("cpu-f64");
    stage.options.bremsstrahlung = false;
    let plain = stage.quality("cpu-f64");
    let tails = [&radiating, &plain].map(|quality| quality.pulls[4].tails);
    assert!(2 * tails[0] < tails[1] && radiating.absurd < plain.absurd, "{tails:?}");
}
