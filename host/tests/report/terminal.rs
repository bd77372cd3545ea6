//! What `compare` prints, and its exit status.

use crate::command::Folder;

#[test]
fn check_exits_with_1_unless_every_backend_passes() {
    let folder = Folder::with_events("--tracks 200 --pt 1");
    let status = |options: &str| folder.run(&format!("compare events -b cpu-f64 {options}")).status;
    assert_eq!(status("-b cpu-f32 --check"), 0);
    assert_eq!(status("-b cpu-f32 --tolerance 1e-7"), 0);
    assert_eq!(status("-b cpu-f32 --tolerance 1e-7 --check --json failed.json"), 1);
    assert_eq!(status("--tolerance -1 --check"), 2);
    assert_eq!(status("--json same --html same"), 2);

    let rows = &folder.json("failed.json")["backends"];
    assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["pass", "fail"]);
}

#[test]
fn an_inconclusive_comparison_fails_the_check() {
    let ended = Folder::with_events("--tracks 20").run("compare events -b cpu-f64 --check");
    assert_eq!(ended.status, 1);
    assert!(
        ended.out.contains("There is no verdict, since 20 tracks were fitted"),
        "{}",
        ended.out
    );
}

#[test]
fn the_default_rows_make_one_table_and_end_with_a_finding_for_each_formulation() {
    let folder = Folder::new();
    folder.ok("simulate -o events --tracks 150 --pt 100");
    let text = folder.ok("compare events");
    let (table, prose) = text.split_once("\n\n").unwrap();
    let header = table.lines().nth(1).unwrap();
    assert!(
        ["fitted", "lost", "phi", "χ²/ndf", "tracks/s", "verdict"]
            .iter()
            .all(|name| header.contains(name))
    );
    assert!(
        table.lines().count() >= 15 && prose.lines().all(|line| line.chars().count() <= 100),
        "{text}"
    );

    let ending = text.rsplit("\n\n").next().unwrap();
    let finding = |name| ending.lines().find(|line| line.trim().starts_with(name)).unwrap();
    assert!(finding("stable:").ends_with("match f64."), "{ending}");
    assert!(finding("stable:").contains("exact f32") && finding("stable:").contains("fast math"));
    assert!(finding("textbook:").contains("fail"), "{ending}");
    assert!(ending.contains("150 tracks with a pT of 100 GeV"), "{ending}");
    assert!(ending.ends_with("own arithmetic. Track finding was not tested.\n"), "{ending}");
}

#[test]
fn navigation_is_called_untested_only_in_the_rows_that_f64_routes_for() {
    let folder = Folder::with_events("--tracks 200 --pt 1");
    let says = |rows: &str, words: &str| {
        let document = folder.document(&format!("compare events {rows}"));
        document["conclusion"].as_str().unwrap().contains(words)
    };
    assert!(!says("-b cpu-f32", "ran in f64"));
    assert!(says("-b cpu-f64:bits=24", "ran in f64, so they were not tested"));
    assert!(says("-b cpu-f32 -b cpu-f32:route=f64", "ran in f64 for cpu-f32:route=f64, so"));
}

#[test]
fn every_command_that_names_an_imitation_says_that_it_is_one() {
    let folder = Folder::with_events("--tracks 20 --pt 1");
    for line in ["backends", "fit events -b f64:traccc-mbf", "explain events -b f64:textbook"] {
        let ended = folder.run(line);
        let words =
            [ended.out, ended.err].concat().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains("is helixfit's own version of the formulas of"), "{line}: {words}");
    }
}

#[test]
fn a_conclusion_names_what_was_run_and_whose_formulas_those_are() {
    let folder = Folder::with_events("--tracks 200 --pt 1");
    let document = folder.document("compare events -b cpu-f32:traccc,combine=differences,fast");
    let conclusion = document["conclusion"].as_str().unwrap();
    assert!(
        conclusion.contains("In the traccc,combine=differences formulation, fast math"),
        "{conclusion}"
    );
    assert!(conclusion.contains("helixfit's own version") && conclusion.contains("two-filter"));
}

#[test]
fn a_track_that_the_reference_fails_too_is_not_lost() {
    let folder = Folder::new();
    folder.ok("simulate -o events --tracks 200 --eta 5");
    let text = folder.ok("compare events -b cpu-f32");
    let cells: Vec<_> = text.lines().nth(2).unwrap().split_whitespace().collect();
    assert!(cells[0] == "f64" && cells[2] != "0" && cells[3] == "0", "{text}");
}
