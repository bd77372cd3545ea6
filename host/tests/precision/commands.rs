use std::process::{Command, Output};

use serde_json::Value;

/// Runs `helixfit` on the sample events.
fn helixfit(arguments: &str) -> Output {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/sample");
    let mut command = Command::new(env!("CARGO_BIN_EXE_helixfit"));
    command.args(arguments.split(' ')).arg(sample).output().unwrap()
}

fn json(arguments: &str) -> Value {
    let output = helixfit(&format!("{arguments} --json -"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let document: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(document["format"], 1);
    document
}

#[test]
fn the_worst_track_that_explain_names_can_be_followed() {
    let explanation = json("explain -b cuda-f32:trig=approx --max-tracks 64");
    assert_eq!(explanation["tracks"], 64);
    assert_eq!(explanation["sites"][0]["calls"][0]["function"], "sincos");

    let worst = &explanation["worst_tracks"][0];
    let track = worst["track"].as_str().unwrap();
    let course = json(&format!("explain -b cuda-f32:trig=approx --track {track}"));
    let shifts = course["perigee"].as_object().unwrap().values();
    assert_eq!(shifts.map(|x| x.as_f64().unwrap().abs()).fold(0.0, f64::max), worst["shift"]);
}

#[test]
fn a_track_that_is_not_there_is_bad_input() {
    for (track, complaint) in [("0:x", "has no track x"), ("9:1", "in event 9"), ("7", "as in")] {
        let output = helixfit(&format!("explain -b cpu-f32 --track {track}"));
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint));
    }
}

#[test]
fn tune_writes_a_spec_that_parses() {
    let tuning = json("tune");
    assert!(crate::spec(tuning["spec"].as_str().unwrap()).backend().is_cuda());
}
