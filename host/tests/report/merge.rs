//! Shards add up to the whole, and nothing else does.

use std::path::Path;

use serde_json::Value;

use crate::command::Folder;

const COMPARE: &str = "compare events -b cpu-f32 -b cpu-f32:textbook";

/// Asserts that two documents agree, but for speeds and the order in which sums were taken.
pub fn assert_same(whole: &Value, merged: &Value, key: &str) {
    match (whole, merged) {
        _ if key == "tracks_per_s" => assert_eq!(whole.is_null(), merged.is_null()),
        (Value::Object(a), Value::Object(b)) => {
            assert!(a.keys().eq(b.keys()));
            a.iter().for_each(|(key, value)| assert_same(value, &b[key], key));
        }
        (Value::Array(a), Value::Array(b)) => {
            assert_eq!(a.len(), b.len());
            a.iter().zip(b).for_each(|(a, b)| assert_same(a, b, key));
        }
        (Value::Number(a), Value::Number(b))
            if ["mean", "width", "chi2_per_ndf"].contains(&key) =>
        {
            assert!((a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-12, "{key}: {a} {b}");
        }
        _ => assert_eq!(whole, merged, "{key}"),
    }
}

/// The plots of a page, but for those that depend on the machine or on the first shard.
fn plots(page: &str) -> Vec<&str> {
    let sections = page.split("<section id=").skip(1);
    let varies =
        |text: &str| ["\"speed", "\"bits", "\"provenance"].iter().any(|id| text.starts_with(id));
    sections.filter(|text| !varies(text)).collect()
}

#[test]
fn shards_merge_into_the_unsharded_result_even_if_one_is_empty() {
    // Three events, and more tracks than have their hit residuals compared.
    let folder = Folder::with_events("--tracks 2500 --pt 1:100");
    folder.ok(&format!("{COMPARE} --json whole.json --html whole.html"));
    for i in 0..4 {
        folder.ok(&format!("{COMPARE} --shard {i}/4 --json {i}.json"));
    }
    assert_eq!(folder.json("3.json")["tracks"], 0);

    folder.ok("merge 3.json 1.json 0.json 2.json --json merged.json --html merged.html");
    assert_eq!(folder.json("merged.json")["tracks"], 2500);
    assert_same(&folder.json("whole.json"), &folder.json("merged.json"), "");
    let [whole, merged] = ["whole.html", "merged.html"].map(|name| folder.text(name));
    assert_eq!(plots(&whole).len(), 7);
    assert!(plots(&whole) == plots(&merged), "the plots differ");
}

#[test]
fn parts_that_do_not_make_a_whole_are_refused_by_name() {
    let folder = Folder::with_events("--tracks 30");
    folder.ok("simulate -o others --detector telescope --tracks 30 --seed 99");
    let part = |name: &str, options: &str| folder.ok(&format!("compare {options} --json {name}"));
    part("0.json", "events -b cpu-f32 --shard 0/2");
    part("1.json", "./events/ -b cpu-f32 --shard 1/2 --threads 1");
    part("input.json", "others -b cpu-f32 --shard 1/2");
    part("option.json", "events -b cpu-f32 --shard 1/2 --particle pion");
    part("spec.json", "events -b cpu-f64 --shard 1/2");
    part("count.json", "events -b cpu-f32 --shard 1/3");
    part("whole.json", "events -b cpu-f32");
    let edit = |name: &str, pointer: &str, value: Value| {
        let mut document = folder.json("1.json");
        *document.pointer_mut(pointer).unwrap() = value;
        std::fs::write(folder.path(name), document.to_string()).unwrap();
    };
    let state = folder.json("1.json")["part"]["state"].as_str().unwrap().to_owned();
    edit("copy.json", "/tolerance", 0.1.into());
    edit("future.json", "/part/format", 3.into());
    edit("release.json", "/part/origin/version", "0.0.1".into());
    edit("damaged.json", "/part/state", state[..state.len() - 8].into());
    edit("beyond.json", "/part/shard/0", 2.into());
    std::fs::write(folder.path("cut.json"), &folder.text("1.json")[..100]).unwrap();

    let refusals = [
        ("", "1 of 2 shards is missing: 1/2"),
        ("1.json copy.json", "shard 1/2 is given twice, as 1.json and as copy.json"),
        ("input.json", "the checksum of the input"),
        ("option.json", "the option particle: pion against muon"),
        ("spec.json", "the backends: cpu-f64 against cpu-f32"),
        ("count.json", "the number of shards: 3 against 2"),
        ("release.json", "the release of helixfit"),
        ("whole.json", "not a part"),
        ("future.json", "format 3"),
        ("damaged.json", "damaged"),
        ("beyond.json", "damaged"),
        ("cut.json", "cut off"),
        ("absent.json", ""),
    ];
    for (parts, words) in refusals {
        let ended = folder.run(&format!("merge 0.json {parts} --json merged.json"));
        assert_eq!((ended.status, ended.out.as_str()), (2, ""), "{parts}");
        let is_named = parts.split(' ').all(|name| ended.err.contains(name));
        assert!(is_named && ended.err.contains(words), "{parts}: {}", ended.err);
        assert!(!folder.path("merged.json").exists());
    }
    folder.ok("merge 0.json 1.json");
}

#[test]
fn merge_judges_with_the_tolerance_of_the_parts_unless_given_another() {
    let folder = Folder::with_events("--tracks 200 --pt 1");
    folder.ok("compare events -b cpu-f32 --shard 0/2 --tolerance 1e-7 --json 0.json");
    folder.ok("compare events -b cpu-f32 --shard 1/2 --tolerance 1e-7 --json 1.json");
    folder.ok("compare events -b cpu-f32 --shard 1/2 --json lax.json");
    let status = |options: &str| folder.run(&format!("merge 0.json {options}")).status;
    assert_eq!(status("1.json --check"), 1);
    assert_eq!(status("1.json --check --tolerance 0.1"), 0);
    assert_eq!(status("lax.json"), 2);
    assert_eq!(status("lax.json --check --tolerance 0.1"), 0);
}

/// Never write this fixture again: it stands for the parts that users have kept.
#[test]
fn a_part_of_format_1_is_still_read() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/part-format-1.json");
    let folder = Folder::new();
    std::fs::copy(fixture, folder.path("part.json")).unwrap();
    folder.ok("merge part.json --json merged.json --html merged.html");

    let (part, merged) = (folder.json("part.json"), folder.json("merged.json"));
    assert_eq!(merged["tracks"], 12);
    for field in ["spec", "fitted", "shift", "pull", "hit_residual", "by_pt"] {
        assert_same(&part["backends"][0][field], &merged["backends"][0][field], field);
    }
    for field in ["route_flips", "momentum_scale", "by_eta", "by_phi", "by_charge", "mass"] {
        assert_eq!(merged["backends"][0].get(field), Some(&Value::Null), "{field}");
    }
    assert!(folder.text("merged.html").contains("The tracks that moved most"));

    folder.ok("compare -b cpu-f32 --select pt=99: --shard 0/1 --json new.json");
    let mixed = folder.run("merge part.json new.json");
    assert!(mixed.status == 2 && mixed.err.contains("against 0.1.0"), "{}", mixed.err);
}
