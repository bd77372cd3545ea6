//! Perigees about a line that is not the z axis.

use crate::command::Folder;
use crate::physics::{cell, number};

const BEAM_LINE: &str = "--beam-line -1.5,2";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.ok("simulate -o events --tracks 300 --pt 20:50 --eta 1");
    folder.ok(&format!("fit events {BEAM_LINE} -o moved.csv"));
    folder
}

#[test]
fn d0_and_z0_of_a_stiff_track_move_as_those_of_a_straight_line() {
    let folder = folder();
    folder.ok("fit events -o axis.csv");
    for (moved, axis) in folder.rows("moved.csv").iter().zip(&folder.rows("axis.csv")) {
        let (sin, cos) = cell(axis, "phi").sin_cos();
        let (across, along) = (1.5 * sin + 2.0 * cos, -1.5 * cos + 2.0 * sin);
        let z0 = cell(axis, "loc1") + along / cell(axis, "theta").tan();
        // At 20 GeV a track leaves its tangent by 0.1 µm in 2.5 mm.
        assert!((cell(moved, "loc0") - (cell(axis, "loc0") - across)).abs() < 1e-3);
        assert!((cell(moved, "loc1") - z0).abs() < 1e-3);
    }
}

#[test]
fn the_truth_follows_the_beam_line_in_compare_and_in_judge() {
    let folder = folder();
    let tails = |line: &str| {
        let pull = &folder.document(line)["backends"][0]["pull"];
        number(&pull["loc0"]["beyond_5_sigma"]) + number(&pull["loc1"]["beyond_5_sigma"])
    };
    let judge = "judge moved.csv moved.csv --events events";
    assert_eq!(tails(&format!("compare events -b cpu-f32 {BEAM_LINE}")), 0.0);
    assert_eq!(tails(&format!("{judge} {BEAM_LINE}")), 0.0);
    assert!(tails(judge) > 300.0);
}

#[test]
fn fits_are_read_back_as_seeds_about_the_beam_line() {
    let folder = folder();
    let mean_chi2 = |options: &str| {
        folder.ok(&format!("fit events --seeds moved.csv {options} -o again.csv"));
        let fits = folder.rows("again.csv");
        let chi2 = fits
            .iter()
            .filter(|fit| fit["status"] == "ok")
            .map(|fit| cell(fit, "chi2") / cell(fit, "ndf"));
        chi2.sum::<f64>() / fits.len() as f64
    };
    assert!((0.7..1.3).contains(&mean_chi2(BEAM_LINE)));
    assert!(mean_chi2("") > 10.0);
}

#[test]
fn a_mass_does_not_depend_on_the_beam_line() {
    let folder = Folder::new();
    folder.ok("simulate -o events --decay jpsi --tracks 200");
    let [axis, moved] = ["", BEAM_LINE].map(|options| {
        let document = folder.document(&format!("compare events -b cpu-f64 {options}"));
        number(&document["backends"][0]["mass"]["width_mev"])
    });
    assert!((moved / axis - 1.0).abs() < 1e-3, "{moved} against {axis}");
}

#[test]
fn parts_about_other_beam_lines_do_not_merge() {
    let folder = Folder::with_events("--tracks 20");
    folder.ok("compare events -b cpu-f32 --shard 1/3 --json 1.json");
    folder.ok(&format!("compare events -b cpu-f32 --shard 2/3 --json 2.json {BEAM_LINE}"));
    let ended = folder.run("merge 1.json 2.json");
    assert!(
        ended.status == 2 && ended.err.contains("beam-line: -1.5,2 against 0,0"),
        "{}",
        ended.err
    );
}

#[test]
fn a_beam_line_is_two_finite_numbers() {
    for bad in ["1", "1,2,3", "a,b", "nan,0", "0,1e9"] {
        let ended = Folder::new().run(&format!("fit --beam-line {bad}"));
        assert!(ended.status == 2 && ended.err.contains("--beam-line"), "{}", ended.err);
    }
}
