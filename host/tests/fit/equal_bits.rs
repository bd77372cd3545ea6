//! One profile gives the same bits on every backend, whatever a track's neighbours are.

use helixfit::event::Coordinate;
use helixfit::{Fit, Fitter, Spec, Tracks};
use helixfit_core::algebra::{Float, Portable, Real, Record};
use helixfit_core::batch::{self, Array, Attempt, Lists, give};
use helixfit_core::fit::{Outcome, Plan, SurfaceState};
use helixfit_core::itinerary::{Itinerary, Stop, Summary};
use helixfit_cpu::{Precision, Simd};
use helixfit_device::kernels::interpret;
use helixfit_engine::fit::Packed;

use crate::fields::{in_a_dipole, in_the_solenoid};
use crate::outliers::{chamber, displace};
use crate::stage::Stage;

const PROFILES: [&str; 9] = [
    "f32:fast,route=f64",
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
/// slow and stiff, strips, broken tracks, a tilted field, outliers, wires and states. The last two
/// have both kinds of map, with times, particles and correlations.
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

    let mut mapped = in_the_solenoid(tracks / 2, [0.2, 1000.0]);
    mapped.options.bremsstrahlung = true;
    for (track, particle) in mapped.tracks.iter_mut().zip(["electron", "", "kaon"].iter().cycle()) {
        track.hypothesis = particle.parse().ok();
    }
    let mut timed = in_a_dipole(tracks / 2);
    timed.options.time = true;
    for hit in timed.tracks.iter_mut().skip(2).flat_map(|track| &mut track.measurements[1..]) {
        let x = timed.detector.surface(hit.surface).unwrap().centre.x;
        *hit = hit.with_time(1e6 + x, 9.0).with_covariance(3e-5);
    }
    vec![quick, thorough, chamber(tracks / 2), mapped, timed]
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
            // The textbook helix needs a field, which a map may lack in places.
            let may_fail = stage.options.field_map.is_some() && profile.ends_with("textbook");
            let fitted = scalar.iter().filter(|fit| fit.result.is_ok()).count();
            assert!(may_fail || 2 * fitted > scalar.len(), "{profile}");
            for unit in Simd::available() {
                let spec = format!("cpu-{profile},simd={}", unit.simd());
                assert_same(&stage.fit(&spec), &scalar, &spec);
            }
        }
    }
}

#[test]
fn a_track_does_not_depend_on_its_batch_or_on_threads() {
    assert_independent(&["cpu-f32", "cpu-f32:fast", "cpu-f64"]);
}

#[test]
#[ignore = "needs an adapter, such as lavapipe"]
fn a_track_does_not_depend_on_its_batch_through_wgpu() {
    assert_independent(&["wgpu-f32:fast"]);
}

fn assert_independent(specs: &[&str]) {
    for stage in stages(600) {
        for spec in specs {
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
    let mut packed =
        Packed::<F>::new(&stage.options, &Tracks::of(&stage.detector, &stage.tracks)).unwrap();
    let mut compared = 0;
    for _ in 0..2 {
        let (work, mut scalar, mut traced) = (packed.work(), Lists::default(), Lists::default());
        for kernel in batch::Stage::ALL {
            F::run(Simd::Scalar.unit().unwrap(), spec.profile(), kernel, work, &mut scalar);
            interpret(kernel, spec.profile(), work, &mut traced);
        }
        let (traced, scalar) = (patterns(&traced, work.attempt), patterns(&scalar, work.attempt));
        assert!(traced == scalar, "{spec} in {:?}", work.attempt.plan);
        compared = scalar.len();
        if packed.attempt.plan != Plan::Quick {
            break;
        }
        packed.attempt.escalate();
    }
    assert!(compared > 10 * stage.tracks.len(), "{spec}");
}

/// The bits of each track's verdict, and of its route and its results if it has any.
fn patterns<F: Float>(lists: &Lists<F>, attempt: &Attempt) -> Vec<u64> {
    let mut patterns = Vec::new();
    for lane in (0..attempt.entries.len()).filter(|&lane| attempt.entries[lane].hits > 0) {
        let summary: Summary<_> = lists.record(Array::Summaries, lane, 0);
        patterns.push(summary.verdict.code().value().pattern());
        if summary.verdict.is_ok().flag() {
            let mut note = |_, x: Real<Portable>| patterns.push(x.value().pattern());
            let itinerary: Itinerary<_> = lists.record(Array::Itineraries, lane, 0);
            let mut outcome: Outcome<_> = lists.record(Array::Outcomes, lane, 0);
            if outcome.has_perigee.value() == 0.0 {
                (outcome.perigee, outcome.covariance) = Record::zero(Portable::NEW);
            }
            give(&(summary, itinerary, outcome), &mut note);
            for row in itinerary.marks.start.value() as usize..itinerary.marks.end.value() as usize
            {
                give(&lists.record::<Stop<_>>(Array::Stops, lane, row), &mut note);
                if attempt.plan == Plan::WithStates {
                    give(&lists.record::<SurfaceState<_>>(Array::States, lane, row), &mut note);
                }
            }
        }
    }
    patterns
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
mod on_a_card {
    use super::{PROFILES, assert_same, stages};

    /// Each profile has a thread of its own, since it mostly waits for the driver to compile its kernels.
    fn assert_equals_the_cpu(number: usize) {
        helixfit_engine::backend::compile_side_by_side();
        let stage = &stages(5000).swap_remove(number);
        std::thread::scope(|threads| {
            for profile in PROFILES {
                threads.spawn(move || {
                    let fits = ["cuda", "cpu"].map(|at| stage.fit(&format!("{at}-{profile}")));
                    assert_same(&fits[0], &fits[1], profile);
                });
            }
        });
    }

    /// The card reads a thread's batch while the thread goes on, and that memory is used again.
    #[test]
    #[ignore = "needs a card"]
    fn batches_that_grow_and_shrink_have_the_bits_of_the_cpu() {
        let stage = &stages(5000).swap_remove(0);
        let (expected, spec) = (stage.fit("cpu-f32"), "cuda-f32".parse().unwrap());
        let mut fitter = helixfit::Fitter::new(&stage.detector, &stage.options, &spec).unwrap();
        let columns = helixfit::Tracks::of(&stage.detector, &stage.tracks);
        for size in [7, 300, 5000, 40, 1200] {
            fitter.set_batch_size(Some(size));
            let fits = Vec::from_iter(fitter.fit_columns(&columns).unwrap().iter());
            assert_same(&fits, &expected, &format!("batches of {size}"));
        }
    }

    macro_rules! for_each_stage {
        ($($number:literal: $name:ident,)*) => {$(
            #[test]
            #[ignore = "needs a card"]
            fn $name() {
                assert_equals_the_cpu($number);
            }
        )*};
    }

    for_each_stage! {
        0: mixed_tracks_have_the_bits_of_the_cpu,
        1: outliers_and_states_have_the_bits_of_the_cpu,
        2: wires_have_the_bits_of_the_cpu,
        3: particles_in_a_solenoid_have_the_bits_of_the_cpu,
        4: times_in_a_dipole_have_the_bits_of_the_cpu,
    }
}
