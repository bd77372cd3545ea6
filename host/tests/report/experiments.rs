//! Field maps, time and particles on the command line.

use std::fs;

use crate::command::Folder;
use crate::physics::number;

#[test]
fn a_simulated_folder_keeps_its_map_and_its_particle() {
    let folder = Folder::new();
    folder.ok("simulate -o events --tracks 200 --pt 2:20 --field-map solenoid --field-scale 0.5 --particle helium");
    let ended = folder.run("fit events");
    assert!(ended.err.contains("r-z field map") && !ended.err.contains("warning"), "{}", ended.err);
    let named = "fit events --field-map solenoid --field-scale 0.5 --particle";
    for particle in ["1000020040", "truth"] {
        assert_eq!(folder.ok(&format!("{named} {particle}")), ended.out);
    }
    assert!(folder.run("fit events --particle proton").err.contains("another charge"));
    assert!(folder.run("fit events -b f64:stepper=helix").err.contains("takes one helix"));
    assert!(
        folder
            .run("fit events --field-map solenoid --field-scale 1e4")
            .err
            .contains("--field-units")
    );
    assert_eq!(folder.run("fit events -o events/field-map.txt.gz").status, 2);

    let rows = folder.document("compare events")["backends"].as_array().unwrap().clone();
    let specs = Vec::from_iter(rows.iter().map(|row| row["spec"].as_str().unwrap()));
    assert!(specs.contains(&"cpu-f32:traccc") && !specs.contains(&"cpu-f32:textbook"));
    assert_eq!(rows[4]["verdict"], "pass");

    folder.ok("simulate -o events --tracks 10 --force");
    assert!(!folder.path("events/field-map.txt.gz").exists());
    fs::write(folder.path("events/field-map.txt.gz"), "mine").unwrap();
    assert_eq!(folder.run("simulate -o events --tracks 10 --force --field-map solenoid").status, 2);
}

#[test]
fn time_is_a_sixth_parameter_of_the_fits_the_comparison_and_the_judge() {
    let folder = Folder::with_events("--tracks 400 --time");
    let untimed = folder.run("fit events");
    assert!(untimed.err.contains("fit it with --time") && !untimed.out.contains("time"));
    let fits = folder.ok("fit events --time");
    assert!(
        fits.contains("n_holes,time,cov_loc0_time,")
            && fits.contains("cov_time_time,first_time,first_var_time\n")
    );

    let row =
        &folder.document("compare events --time -b cpu-f32:fast --html r.html")["backends"][0];
    assert!(row["verdict"] == "pass" && number(&row["shift_in_units"]["time_ps"]["max"]) < 0.01);
    assert!((number(&row["pull"]["time"]["width"]) - 1.0).abs() < 0.1);
    assert!(fs::read_to_string(folder.path("r.html")).unwrap().contains("t [ps]"));
    assert!(
        folder.document("compare events -b cpu-f32")["backends"][0]["shift"].get("time").is_none()
    );

    fs::write(folder.path("a.csv"), &fits).unwrap();
    fs::write(folder.path("b.csv"), untimed.out).unwrap();
    let verdict =
        |more: &str| folder.document(&format!("judge a.csv a.csv {more}"))["backends"][0].clone();
    assert_eq!(verdict("--time")["verdict"], "pass");
    assert_eq!(verdict("--columns 2:time=first_time")["verdict"], "pass");
    assert!(
        verdict("--time --columns 2:time=first_time")["reason"]
            .as_str()
            .unwrap()
            .starts_with("time shifts")
    );
    assert!(folder.run("judge a.csv b.csv --time").err.contains("b.csv: it has no times"));
}

#[test]
fn columns_of_the_measurements_give_a_particle_and_a_covariance() {
    let folder = Folder::with_events("--tracks 20 --pt 0.5");
    let (path, plain) =
        (folder.path("events/event000000000-measurements.csv"), folder.ok("fit events"));
    let original = fs::read_to_string(&path).unwrap();
    let with = |name: &str, cell: &str| {
        let text = original.replace('\n', &format!(",{cell}\n")).replacen(
            &format!(",{cell}\n"),
            &format!(",{name}\n"),
            1,
        );
        fs::write(&path, text).unwrap();
    };
    with("pdg", "-321");
    assert_eq!(folder.ok("fit events"), plain);
    assert_eq!(folder.ok("fit events --particle column"), folder.ok("fit events --particle kaon"));
    with("pdg", "22");
    assert!(folder.run("fit events --particle column").err.contains("line 2: pdg is `22`"));
    with("cov_local0_local1", "");
    assert_eq!(folder.ok("fit events"), plain);
    with("cov_local0_local1", "5e-5");
    assert_ne!(folder.ok("fit events"), plain);
    with("cov_local0_local1", "2e-4");
    assert_eq!(folder.ok("fit events").matches("bad_measurement").count(), 20);
}
