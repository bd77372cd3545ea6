//! One profile gives the same bits on every backend, whatever a track's neighbours are.

use helixfit::event::Coordinate;
use helixfit::{Fit, Fitter, Spec};
use helixfit_core::algebra::Float;
use helixfit_core::batch::{Batch, Output, Results, Tables, give};
use helixfit_cpu::{Precision, Simd};
use helixfit_device::kernels::interpret_fit;

use crate::outliers::{chamber, displace};
use crate::stage::Stage;

const PROFILES: [&str; 8] = [
    "f32:",
    "f32:fast",
    "f32:trig=approx,div@filter=approx",
    "f32:fast,textbook",
    "f32:traccc",
    "f32:fast,direction=eta",
    "f64:",
    "f64:traccc",
];

/// Samples that between them take every branch, with lanes that disagree on each: seeded and not,
/// slow and stiff, strips, broken tracks, a tilted field, outliers, wires and states.
fn stages(tracks: usize) -> Vec<Stage> {
    let mut quick = Stage::tracker(tracks, [0.15, 3000.0]).seeded();
    for (n, track) in quick.tracks.iter_mut().enumerate() {
        match n % 7 {
            0 | 1 => track.seed = None,
            2 => track.measurements.iter_mut().skip(3).for_each(|m| m.coordinates[1] = None),
            3 => track.seed.as_mut().unwrap().parameters[4] = 40.0,
            4 => {
                track.measurements[2].coordinates[0] =
                    Some(Coordinate { value: 1e9, variance: 1e-12 })
            }
            _ => {}
        }
    }
    let mut thorough = Stage::simulated(quick.detector.clone(), tracks, |settings| {
        settings.field = [0.4, -0.3, 1.8]
    });
    displace(&mut thorough, 0.05);
    (thorough.options.chi2_cut, thorough.options.passes, thorough.options.states) =
        (Some(15.0), 2, true);
    vec![quick, thorough, chamber(tracks / 2)]
}

/// Debug prints every digit, and the sign of a zero.
#[track_caller]
fn assert_same(fits: &[Fit], expected: &[Fit], what: &str) {
    assert_eq!(fits.len(), expected.len());
    for (fit, expected) in fits.iter().zip(expected) {
        assert_eq!(format!("{fit:?}"), format!("{expected:?}"), "{what}");
    }
}

#[test]
fn nothing_of_earlier_tracks_is_left_in_a_fitter_or_its_output() {
    for stage in stages(70) {
        let spec = "cpu-f32".parse().unwrap();
        let fitter = Fitter::new(&stage.detector, &stage.options, &spec).unwrap();
        let (fresh, mut fits) = (stage.fit("cpu-f32"), Vec::new());
        for part in [5..fresh.len(), 0..3, 0..0, 2..fresh.len() - 1] {
            fitter.fit_into(&stage.tracks[part.clone()], &mut fits).unwrap();
            assert_same(&fits, &fresh[part], "used again");
        }
    }
}

#[test]
fn every_vector_unit_equals_the_scalar_one() {
    for stage in stages(70) {
        for profile in PROFILES {
            let scalar = stage.fit(&format!("cpu-{profile},simd=scalar"));
            assert!(
                2 * scalar.iter().filter(|fit| fit.result.is_ok()).count() > scalar.len(),
                "{profile}"
            );
            for unit in Simd::available() {
                let spec = format!("cpu-{profile},simd={}", unit.simd());
                assert_same(&stage.fit(&spec), &scalar, &spec);
            }
        }
    }
}

#[test]
fn a_track_does_not_depend_on_its_batch_or_on_threads() {
    for stage in stages(600) {
        for spec in ["cpu-f32", "cpu-f32:fast", "cpu-f64"] {
            let all = stage.fit(spec);
            for count in [1, 15, 17, 33] {
                let few = Stage { tracks: stage.tracks[..count].to_vec(), ..stage.clone() };
                assert_same(&few.fit(spec), &all[..count], "fewer tracks");
            }
            let mut reversed = stage.clone();
            reversed.tracks.reverse();
            reversed.tracks.iter_mut().for_each(|track| track.measurements.reverse());
            let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
            let mut fits = pool.install(|| reversed.fit(spec));
            fits.reverse();
            assert_same(&fits, &all, "another order on other threads");
        }
    }
}

#[test]
fn asking_for_states_changes_no_fit() {
    let mut stage = Stage::tracker(100, [0.3, 1000.0]);
    let plain = stage.fit("cpu-f32");
    stage.options.states = true;
    let mut fits = stage.fit("cpu-f32");
    for solution in fits.iter_mut().map(|fit| fit.result.as_mut().unwrap()) {
        let first = solution.states.iter().find(|crossing| crossing.measurement.is_some()).unwrap();
        assert_eq!(first.smoothed, solution.first);
        solution.states.clear();
    }
    assert_same(&fits, &plain, "with states");
}

fn assert_graph_equals_scalar<F: Precision>(stage: &Stage, spec: &Spec) {
    let (setup, itineraries) =
        helixfit_engine::fit::navigate(&stage.detector, &stage.options, &stage.tracks).unwrap();
    let (tables, batch) = (Tables::<F>::new(&setup), Batch::<F>::pack(&itineraries));
    let mut scalar = Output::new(&batch, setup.plan);
    F::fit(Simd::Scalar.unit().unwrap(), spec.profile(), setup.plan, &tables, &batch, &mut scalar);
    let traced = interpret_fit(spec.profile(), setup.plan, &tables, &batch);

    let patterns = |output: Output<F>| {
        let (results, mut patterns) = ((batch.clone(), output), Vec::new());
        for track in (0..itineraries.len()).map(|position| results.track(position)) {
            patterns.push(track.outcome.status.value().pattern());
            if track.outcome.status.value() == 0.0 {
                give(&track.outcome, |_, x| patterns.push(x.value().pattern()));
                track
                    .states
                    .iter()
                    .for_each(|state| give(state, |_, x| patterns.push(x.value().pattern())));
            }
        }
        patterns
    };
    let (traced, scalar) = (patterns(traced), patterns(scalar));
    assert!(scalar.len() > 10 * itineraries.len() && traced == scalar, "{spec}");
}

#[test]
fn the_traced_graph_equals_the_scalar_algebra() {
    for stage in stages(36) {
        for profile in PROFILES {
            let spec: Spec = format!("cpu-{profile}").parse().unwrap();
            if spec.backend().is_single() {
                assert_graph_equals_scalar::<f32>(&stage, &spec);
            } else {
                assert_graph_equals_scalar::<f64>(&stage, &spec);
            }
        }
    }
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "needs a card"]
fn the_kernel_on_a_card_equals_the_cpu() {
    use rayon::prelude::*;
    stages(5000).par_iter().for_each(|stage| {
        PROFILES.par_iter().for_each(|profile| {
            assert_same(
                &stage.fit(&format!("cuda-{profile}")),
                &stage.fit(&format!("cpu-{profile}")),
                profile,
            );
        });
    });
}
