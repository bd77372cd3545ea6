//! What the page holds, and the details behind it.

use helixfit::detector::builtin;
use helixfit::event::Track;
use helixfit::simulate::{Settings, Simulator};
use helixfit::{Fitter, Options, Tracks};
use helixfit_report::comparison_html;
use helixfit_study::compare::{Comparer, Comparison, Layer, Origin};
use helixfit_study::parameters::difference;
use helixfit_study::sample::Sample;

use crate::command::Folder;

const SPEC: &str = "cpu-f32:textbook";

fn tracks(count: usize) -> Vec<Track> {
    let settings = Settings { tracks: count, ..Settings::default() };
    Simulator::new(&builtin::tracker(), &settings).unwrap().tracks()
}

fn compare(tracks: &[Track]) -> Comparison {
    let (detector, specs) = (builtin::tracker(), [SPEC.parse().unwrap()]);
    let mut comparer =
        Comparer::new(&detector, &Options::default(), &specs).unwrap().with_details();
    tracks.chunks(100).for_each(|block| comparer.add(&Tracks::of(&detector, block)).unwrap());
    comparer.finish().unwrap()
}

fn sections(page: &str) -> Vec<&str> {
    page.split("<section id=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn the_details_agree_with_the_fits_taken_one_by_one() {
    let (detector, tracks) = (builtin::tracker(), tracks(300));
    let [own, reference] = [SPEC, "f64:textbook"].map(|spec| {
        let fitter = Fitter::new(&detector, &Options::default(), &spec.parse().unwrap());
        fitter.unwrap().fit(&tracks).unwrap()
    });
    let shifts = own.iter().zip(&reference).zip(&tracks).filter_map(|((own, reference), track)| {
        let reference = reference.result.as_ref().ok()?;
        let moved = difference(&own.result.as_ref().ok()?.perigee, &reference.perigee);
        Some((moved.component_div(&reference.sigmas()), reference.perigee, track))
    });
    let mut shifts: Vec<_> = shifts.collect();
    shifts.sort_by(|a, b| b.0.amax().total_cmp(&a.0.amax()));
    let row = compare(&tracks).rows.remove(0);
    let details = row.details;

    assert_eq!(details.worst.tracks().len(), 6);
    for (kept, (shift, _, track)) in details.worst.tracks().iter().zip(&shifts) {
        assert_eq!((kept.shift, &kept.id), (shift.amax(), &track.id.to_string()));
        let hit = track.measurements[0].truth.unwrap().position.cast::<f32>();
        assert!((hit - helixfit::nalgebra::Vector3::from(kept.hits[0])).norm() < 1.0);
    }
    let positive: Vec<_> = shifts.iter().filter(|(_, perigee, _)| perigee[4] > 0.0).collect();
    let mean = positive.iter().map(|(shift, ..)| shift[4]).sum::<f64>() / positive.len() as f64;
    assert!(
        (row.shifts.by_charge().last().unwrap().1.signed[4].mean().unwrap() - mean).abs() < 1e-12
    );
    for (bin, spread) in row.shifts.by_eta() {
        let is_within = |theta: f64| ((1.0 / theta.tan()).asinh() - bin.centre()).abs() < 0.25;
        let count = shifts.iter().filter(|(_, perigee, _)| is_within(perigee[3])).count();
        assert_eq!(spread.size[0].count(), count as u64);
    }
    for (bin, spread) in row.shifts.by_phi() {
        let is_within = |phi: f64| (phi - bin.centre()).abs() < std::f64::consts::FRAC_PI_8;
        let count = shifts.iter().filter(|(_, perigee, _)| is_within(perigee[2])).count();
        assert_eq!(spread.tracks(), count as u64);
    }
}

#[test]
fn the_ten_barrel_layers_of_the_tracker_are_found() {
    let layers = compare(&tracks(100)).rows.remove(0).details.by_layer.into_keys();
    let radii =
        layers.filter_map(|layer| if let Layer::Barrel(r) = layer { Some(r) } else { None });
    let radii: Vec<_> = radii.collect();
    assert!(
        radii.len() == 10 && radii[0].abs_diff(32) < 3 && radii[9].abs_diff(1020) < 5,
        "{radii:?}"
    );
}

#[test]
fn without_truth_only_the_plots_against_it_are_left_out() {
    let mut tracks = tracks(120);
    let page = |tracks: &[Track]| comparison_html(&compare(tracks), &Origin::default(), 0.1);
    let with_truth = page(&tracks);
    tracks.iter_mut().for_each(|track| track.truth = None);

    let mut expected = sections(&with_truth);
    expected.remove(expected.iter().position(|&id| id == "truth").unwrap());
    assert_eq!(sections(&page(&tracks)), expected);
}

#[test]
fn a_page_is_made_of_no_track_and_of_one() {
    for count in [0, 1] {
        let page = comparison_html(&compare(&tracks(1)[..count]), &Origin::default(), 0.1);
        assert!(page.contains("<h1>There is no verdict") && !page.contains("NaN"));
    }
}

#[test]
fn the_page_has_every_section_and_says_how_to_repeat_it() {
    let folder = Folder::with_events("--tracks 150 --pt 1");
    let command = "compare events -b cpu-f32:fast --html report.html";
    folder.ok(command);
    let page = folder.text("report.html");
    assert_eq!(
        sections(&page).join(" "),
        "pt eta distribution bias speed bits truth hits tracks provenance"
    );
    assert!(page.contains("<h1>cpu-f32:fast stays within 0.1 σ of f64.</h1>"));
    assert!(page.contains(&format!("<code>helixfit {command}</code>")));
    let speed = page.split("<section id=").find(|text| text.starts_with("\"speed")).unwrap();
    for words in ["A projection, not a measurement", "RTX 4090", "As recorded", "strong FP64"] {
        assert!(speed.contains(words), "{words}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn a_million_tracks_make_a_page_under_3_mb() {
    let settings = Settings { tracks: 1_000_000, ..Settings::default() };
    let sample = Sample::simulated(builtin::tracker(), settings).unwrap();
    let specs = ["cpu-f32".parse().unwrap()];
    let comparer = Comparer::for_sample(&sample, &Options::default(), &specs).unwrap();
    let mut comparer = comparer.with_details().with_sweep();
    sample.stream(|tracks, _| comparer.add(&tracks)).unwrap();

    let comparison = comparer.finish().unwrap();
    let bytes = comparison_html(&comparison, &Origin::default(), 0.1).len();
    println!("{} tracks make {bytes} bytes", comparison.tracks);
    assert!(comparison.tracks > 990_000 && bytes < 3_000_000);
}

#[test]
fn each_further_bit_halves_the_shift() {
    let detector = builtin::tracker();
    let mut comparer = Comparer::new(&detector, &Options::default(), &[]).unwrap().with_sweep();
    comparer.add(&Tracks::of(&detector, &tracks(60))).unwrap();
    let sweep = comparer.finish().unwrap().sweep;
    let median = |bits| sweep.iter().find(|at| at.bits == bits).unwrap().shift.median().unwrap();
    let halvings = (median(20) / median(32)).log2();
    assert!((halvings - 12.0).abs() < 1.0, "{halvings}");
}

#[test]
fn rows_with_equal_bits_share_a_line_and_the_pulls_have_one_width() {
    let folder = Folder::with_events("--tracks 150 --pt 1");
    let document =
        folder.document("compare events -b cpu-f32 -b cpu-f32:simd=scalar --html report.html");
    let page = folder.text("report.html");
    assert_eq!(page.matches("class=\"verdict pass\"").count(), 1);
    assert!(page.contains("exact f32 (cpu-f32 = cpu-f32:simd=scalar)"));

    let row = &document["backends"][0];
    let width = row["pull"]["qop"]["width"].as_f64().unwrap();
    assert!(
        page.contains(&format!("<td>{width:.2}</td>"))
            && page.contains(&format!("σ {width:.2}, 0 beyond"))
    );
    let histogram = row["plots"]["pull_histogram"]["qop"]["y"].as_array().unwrap();
    assert!(
        (histogram.iter().map(|count| count.as_f64().unwrap()).sum::<f64>() - 150.0).abs() < 1e-3
    );
}
