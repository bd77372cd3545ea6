//! The README's figures of precision, measured again on fewer tracks.

use serde_json::Value;

use crate::command::Folder;
use crate::physics::number;

const README: &str = include_str!("../../../README.md");

/// The numbers that stand for each `#` of `sentence` in the README.
fn quoted(sentence: &str) -> Vec<f64> {
    let text = README.replace("**", "").replace('−', "-");
    let words: Vec<_> = text.split_whitespace().collect();
    let pattern: Vec<_> = sentence.split_whitespace().collect();
    let figures = |window: &[&str]| -> Option<Vec<f64>> {
        let others = window.iter().zip(&pattern).filter(|(word, wanted)| word != wanted);
        others.map(|(word, &wanted)| word.parse().ok().filter(|_| wanted == "#")).collect()
    };
    let found = words.windows(pattern.len()).find_map(figures);
    found.unwrap_or_else(|| panic!("the README does not say “{sentence}”"))
}

/// The rows of `specs` on 4000 tracks that are simulated with these `settings`.
fn rows(settings: &str, specs: &[&str]) -> Vec<Value> {
    let folder = Folder::new();
    folder.ok(&format!("simulate -o events --tracks 4000 {settings}"));
    let document = folder.document(&format!("compare events -b {}", specs.join(" -b ")));
    document["backends"].as_array().unwrap().clone()
}

/// The p99 of 4000 tracks rests on 40 of them, so it is good to about a tenth.
#[track_caller]
fn assert_shift(row: &Value, quoted: f64) {
    let shifts = row["shift"].as_object().unwrap().values();
    let found = shifts.map(|shift| number(&shift["p99"])).fold(0.0, f64::max);
    assert!((found / quoted - 1.0).abs() < 0.2, "{}: {found} against {quoted}", row["spec"]);
}

#[test]
fn the_shift_of_the_stable_formulas_is_as_quoted() {
    let figures = quoted("keeps 99% of tracks within # σ of `f64` up to 1 TeV,");
    assert_shift(&rows("--pt 1000", &["cpu-f32:fast"])[0], figures[0]);
    let figures =
        quoted("the stable Runge-Kutta steps keep it at # σ, and the usual ones give # σ.");
    let found =
        rows("--pt 1000 --field-map solenoid", &["cpu-f32:fast", "cpu-f32:stepper=rk4,fast"]);
    found.iter().zip(figures).for_each(|(row, quoted)| assert_shift(row, quoted));
}

#[test]
fn the_shifts_of_the_textbook_helix_are_as_quoted() {
    let figures = quoted("by # σ at 10 GeV and # σ at 100 GeV, where even exact `f32` gives # σ.");
    let specs = ["cpu-f32:stepper=textbook,fast", "cpu-f32:stepper=textbook"];
    let found = [rows("--pt 10", &specs[..1]), rows("--pt 100", &specs)].concat();
    found.iter().zip(figures).for_each(|(row, quoted)| assert_shift(row, quoted));
}

#[test]
fn the_peaks_move_as_quoted() {
    for (decay, symbol) in [("z", "Z"), ("jpsi", "J/ψ"), ("ks", "K_S")] {
        let figures = quoted(&format!("| {symbol} | # ± # | # ± # |"));
        let specs = ["cpu-f32:fast", "cpu-f32:stepper=textbook,fast"];
        for (row, quoted) in rows(&format!("--decay {decay}"), &specs).iter().zip(figures.chunks(2))
        {
            let [shift, error] = ["shift_mev", "error_mev"].map(|name| number(&row["mass"][name]));
            assert!((shift - quoted[0]).abs() < 3.0 * error, "{symbol}: {shift} ± {error}");
            // The README has five times the tracks.
            let ratio = error / quoted[1] / 5_f64.sqrt();
            assert!((0.5..2.0).contains(&ratio), "{symbol}: {shift} ± {error}");
        }
    }
}
