use std::sync::LazyLock;

use helixfit::detector::{Detector, GeometryId, Material, Shape, Surface};
use helixfit::event::Track;
use helixfit::nalgebra::{Matrix3, Vector3};
use helixfit::simulate::{Settings, Simulator};
use helixfit::{Options, Tracks};
use helixfit_core::profile::{Family, Site};
use helixfit_report::{tuning_json, tuning_text};
use helixfit_study::compare::Comparer;
use helixfit_study::shifts::Verdict;
use helixfit_study::trial::Draw;
use helixfit_study::tune::{Costing, Tuning, tune};

use crate::spec;

/// Barrels that measure an arc. The error of a sine moves every hit on them, so it shows.
static BARRELS: LazyLock<Detector> = LazyLock::new(|| {
    let barrel = |(id, radius)| Surface {
        id: GeometryId(id),
        centre: Vector3::zeros(),
        axes: Matrix3::identity(),
        shape: Shape::Cylinder { radius, ends: [-8000.0, 8000.0] },
        sensitive: true,
        material: Material::Vacuum,
    };
    Detector::new((1..).zip([50.0, 150.0, 300.0, 500.0, 750.0, 1000.0]).map(barrel).collect())
        .unwrap()
});

fn simulate(tracks: usize, pt: f64) -> Vec<Track> {
    let settings = Settings { tracks, pt: [pt; 2], eta: 1.0, ..Settings::default() };
    Simulator::new(&BARRELS, &settings).unwrap().tracks()
}

fn tuned(tracks: &[Track], tolerance: f64) -> Tuning {
    tune(&Options::default(), &Tracks::of(&BARRELS, tracks), tolerance, Costing::Modelled).unwrap()
}

/// What `compare` says of a card's spec.
fn verdict(card: &str, tracks: &[Track], tolerance: f64) -> Verdict {
    let twin = spec(&card.replace("cuda", "cpu"));
    let mut comparer = Comparer::new(&BARRELS, &Options::default(), &[twin]).unwrap();
    comparer.add(&Tracks::of(&BARRELS, tracks)).unwrap();
    let comparison = comparer.finish().unwrap();
    comparison.verdict(&comparison.rows[0], tolerance)
}

#[test]
fn easy_tracks_get_fast_math() {
    let tuning = tuned(&simulate(400, 1.0), 0.1);
    assert!(tuning.choice().unwrap().spec.to_string().starts_with("cuda-f32:fast"));
    assert!(tuning.saving().unwrap() > 0.1);
}

#[test]
fn a_tolerance_that_fast_math_misses_keeps_some_sites_exact() {
    let (tracks, tolerance) = (simulate(600, 0.7), 0.007);
    assert_eq!(verdict("cuda-f32:fast", &tracks, tolerance).name(), "fail");
    let tuning = tuned(&tracks, tolerance);
    let choice = tuning.choice().unwrap();
    assert!(choice.cost < tuning.exact.cost);
    // Division does no harm, so there is no reason to keep it exact at any site.
    let profile = choice.spec.profile();
    assert!(Site::with(Family::Div).all(|site| profile.is_approximate(Family::Div, site)));
    assert_eq!(verdict(&choice.spec.to_string(), &tracks, tolerance), Verdict::Pass);
}

#[test]
fn a_profile_that_fails_on_the_tracks_held_back_is_not_chosen() {
    let (tracks, tolerance) = ([simulate(300, 100.0), simulate(300, 0.7)].concat(), 0.007);
    let tuning = tuned(&tracks, tolerance);
    let fast = tuning.candidates.iter().find(|tried| tried.spec == spec("cuda-f32:fast")).unwrap();
    assert_eq!((fast.verdict.name(), fast.outcome().name()), ("pass", "fail"));
    let choice = tuning.choice().unwrap().spec.to_string();
    assert_eq!(verdict(&choice, &tracks, tolerance), Verdict::Pass);
}

#[test]
fn a_tolerance_below_f32_has_no_profile_but_float_float_would_do() {
    let tuning = tuned(&simulate(240, 100.0), 1e-5);
    assert!(tuning_json(&tuning)["spec"].is_null());
    assert!(tuning.obstacle().unwrap().contains("shifts by"));
    assert!(tuning_text(&tuning).contains("cuda-ff32 would do"));
}

#[test]
fn too_few_tracks_decide_nothing() {
    for tracks in [Vec::new(), simulate(150, 1.0)] {
        let tuning = tuned(&tracks, 0.1);
        assert!(tuning.choice().is_none() && tuning_text(&tuning).contains("cannot tell"));
    }
}

#[test]
fn a_draw_takes_from_the_whole_stream() {
    let (track, mut draw) = (simulate(1, 1.0).remove(0), Draw::new(400));
    for event in 0..4 {
        let mut copy = track.clone();
        copy.event = event;
        draw.offer(&Tracks::of(&BARRELS, [&copy; 1000]));
    }
    let drawn = draw.finish(&BARRELS).to_vec();
    assert_eq!(drawn.len(), 400);
    for event in 0..4 {
        let count = drawn[..200].iter().filter(|track| track.event == event).count();
        assert!((30..70).contains(&count), "{count} of 200 are from event {event}");
    }
}

#[test]
#[ignore = "needs a card"]
fn tuning_on_a_card_measures_its_costs() {
    let tuning = tune(
        &Options::default(),
        &Tracks::of(&BARRELS, &simulate(2000, 10.0)),
        0.1,
        Costing::best(),
    );
    let tuning = tuning.unwrap();
    assert!(matches!(tuning.costing, Costing::Measured(_)));
    assert!(tuning.choice().unwrap().cost > 0.0);
}
