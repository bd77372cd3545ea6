//! The program, as a user runs it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use helixfit::io::Source;
use helixfit::{Fitter, Options};
use helixfit_study::sample::Sample;
use serde_json::Value;
use tempfile::TempDir;

fn sample() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../data/sample")
}

/// A folder to work in, with a copy of the sample in `events`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        fs::create_dir(desk.path("events")).unwrap();
        for file in fs::read_dir(sample()).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), desk.path("events").join(file.file_name())).unwrap();
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_helixfit"));
        command.args(line.split_whitespace()).current_dir(&self.0).env("CUDA_VISIBLE_DEVICES", "");
        command
    }

    /// Standard output and standard error of a command, which must end with `status`.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}: {err}");
        (out, err)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

#[test]
fn compare_gives_a_table_a_conclusion_and_json() {
    let desk = Desk::new();
    let (out, _) =
        desk.run("compare events -b cpu-f32:fast -b cpu-f32:textbook,fast --json c.json", 0);
    assert!(out.contains("rounded to f32") && out.contains("pass") && out.contains("fail"));
    let json = desk.json("c.json");
    assert!(json["format"] == 1 && json["reference"] == "f64" && json["tracks"] == 500);
    let [fast, textbook] = [&json["backends"][0], &json["backends"][1]];
    assert!(
        fast["spec"] == "cpu-f32:fast"
            && fast["fitted"] == 500
            && fast["failed"] == 0
            && fast["verdict"] == "pass"
    );
    assert!(textbook["spec"] == "cpu-f32:textbook,fast" && textbook["verdict"] == "fail");
    let shifts = ["median", "p99", "max"].map(|key| fast["shift"]["phi"][key].as_f64().unwrap());
    assert!(shifts.is_sorted() && shifts[0] > 0.0 && fast["tracks_per_s"].as_f64().unwrap() > 0.0);
    assert!((fast["pull"]["qop"]["width"].as_f64().unwrap() - 1.0).abs() < 0.1);
}

#[test]
fn fits_are_written_with_the_digits_that_restore_them() {
    let (out, err) = Desk::new().run("fit events -b cpu-f32", 0);
    assert!(
        err.contains("fitted 500 of 500") && !err.contains("assumed") && !err.contains("warning"),
        "{err}"
    );
    let header = out.lines().next().unwrap();
    assert!(header.starts_with("event,particle_id,status,n_measurements,n_outliers,chi2,ndf,loc0,loc1,phi,theta,qop,cov_loc0_loc0,cov_loc0_loc1,"));
    assert!(
        header.contains(",cov_qop_qop,first_geometry_id,first_loc0,")
            && header.ends_with(",first_var_theta,first_var_qop")
    );

    let sample = Sample::open(&Source::new(sample())).unwrap();
    let fitter =
        Fitter::new(sample.detector(), &Options::default(), &"cpu-f32".parse().unwrap()).unwrap();
    let fits = fitter.fit(&sample.tracks().unwrap()).unwrap();
    assert_eq!(out.lines().count(), 501);
    for (line, fit) in out.lines().skip(1).zip(fits) {
        let (cells, solution): (Vec<_>, _) = (line.split(',').collect(), fit.result.unwrap());
        assert!(
            cells.len() == 38
                && cells[1] == fit.id.to_string()
                && cells[27] == solution.first_surface.to_string()
        );
        let expected = [
            (9, solution.perigee[2]),
            (13, solution.covariance[(0, 1)]),
            (37, solution.first.variances[4]),
        ];
        assert!(expected.iter().all(|&(column, value)| cells[column].parse() == Ok(value)));
    }
}

#[test]
fn fits_serve_as_seeds_and_states_come_with_them() {
    let desk = Desk::new();
    desk.run("fit events -o fits.csv", 0);
    assert!(desk.run("fit events --seeds fits.csv", 0).1.contains("--inflate"));
    assert!(
        !desk
            .run("fit events --seeds fits.csv --inflate 1e4 --states states.csv", 0)
            .1
            .contains("warning")
    );
    let states = desk.read("states.csv");
    let measurements = desk.read("events/event000000000-measurements.csv").lines().count() - 1;
    assert_eq!(states.matches(",measured,").count(), measurements);
    assert!(
        states.contains(",-1,passive,") && states.lines().all(|line| line.split(',').count() == 42)
    );
}

#[test]
fn a_track_that_fails_has_a_status_and_empty_cells() {
    let desk = Desk::new();
    desk.run("simulate -o short --tracks 20 --pt 0.02 --bz 4", 0);
    let (out, _) = desk.run("fit short", 0);
    let row = out.lines().find(|row| row.contains(",too_few_measurements,")).unwrap();
    assert!(row.split(',').count() == 38 && row.ends_with(&",".repeat(34)));
}

#[test]
fn a_bad_file_is_named_with_its_line_and_leaves_no_output() {
    let desk = Desk::new();
    let name = "events/event000000000-measurements.csv";
    let mut lines: Vec<String> = desk.read(name).lines().map(String::from).collect();
    let surface = lines[811].split(',').nth(1).unwrap().to_owned();
    lines[811] = lines[811].replace(&surface, "42");
    fs::write(desk.path(name), lines.join("\n") + "\n").unwrap();
    fs::write(desk.path("fits.csv"), "the old fits").unwrap();

    for command in
        ["fit events -o fits.csv --states new.csv", "compare events --json new.json", "fit events"]
    {
        let (out, err) = desk.run(command, 2);
        assert!(
            out.is_empty()
                && err.starts_with("error: ")
                && err.contains("measurements.csv, line 812: surface 42"),
            "{err}"
        );
    }
    assert_eq!(desk.read("fits.csv"), "the old fits");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 2);
}

#[test]
fn a_wrong_field_gets_a_warning() {
    let desk = Desk::new();
    for field in ["--bz -2", "--bz 1", "--bz 0", "--field 0,2,0"] {
        let (_, err) = desk.run(&format!("fit events {field}"), 0);
        assert!(
            err.lines().any(|line| line.starts_with("warning") && line.contains("--bz")),
            "{field}: {err}"
        );
    }
    fs::remove_file(desk.path("events/conditions.json")).unwrap();
    assert!(desk.run("fit events", 0).1.contains("assumed"));
}

#[test]
fn a_typing_error_gets_the_nearest_word() {
    let desk = Desk::new();
    for (typed, meant) in [
        ("fit -b cpu-f23", "`cpu-f32`"),
        ("fit -b cpu-f32:fsat", "`fast`"),
        ("fit -b cpu-f32:trig@helx=approx", "`helix`"),
        ("fit -b cpu-f32:stepper=rk", "`rk4`"),
        ("fit -b cpu-f32:smid=avx2", "`simd`"),
        ("fit -b cpu-f64:fast", "f32 only"),
        ("fit --particle poin", "`pion`"),
        ("fit --chi2cut 3", "--chi2-cut"),
        ("fit --passes 0", "--passes"),
        ("fit --bz nan", "field"),
        ("simulate -o new --detector traker", "`tracker`"),
        ("simulate -o events", "--force"),
        ("ptx --arch sm_91", "sm_90"),
    ] {
        let (_, err) = desk.run(typed, 2);
        assert!(err.contains(meant), "{typed}: {err}");
    }
}

#[test]
fn cuda_without_a_card_is_one_line_and_no_fallback() {
    for command in ["fit", "compare", "bench"] {
        let (out, err) = Desk::new().run(&format!("{command} events -b cuda-f32:fast"), 2);
        assert!(out.is_empty() && err.lines().count() == 1 && err.contains("cpu backend"), "{err}");
        assert_eq!(err.contains("--features cuda"), !cfg!(feature = "cuda"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = Desk::new()
        .command("fit")
        .current_dir(".")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let (_, err) = Desk::new().run("fit events -o /dev/full", 2);
    assert!(err.contains("/dev/full") && err.contains("space"), "{err}");
}

#[test]
fn bench_reports_the_kernel_and_the_total() {
    let desk = Desk::new();
    desk.run("bench events -b cpu-f32 --threads 1 --repeats 1 --json b.json", 0);
    let json = desk.json("b.json");
    let row = &json["backends"][0];
    assert!(
        json["format"] == 1
            && row["spec"] == "cpu-f32"
            && row["threads"] == 1
            && row["tracks"] == 500
    );
    assert!(
        row["steps"].as_u64() > Some(5738)
            && row["fit_tracks_per_s"].is_f64()
            && row["total_tracks_per_s"].is_f64()
    );
}

#[test]
fn backends_lists_settings_and_sites() {
    let (out, _) = Desk::new().run("backends", 0);
    assert!(
        ["cpu-f32", "cuda-f64", "stepper", "traccc", "helix", "simd"]
            .iter()
            .all(|word| out.contains(word))
    );
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_assembles_each_kernel_and_the_fast_one_spills_nothing() {
    let desk = Desk::new();
    let assemble = |options: &str| {
        fs::write(desk.path("fit.ptx"), desk.run(&format!("ptx {options}"), 0).0).unwrap();
        let mut ptxas = Command::new(std::env::var_os("PTXAS").unwrap_or("ptxas".into()));
        let output =
            ptxas.args(["-v", "-arch=sm_90", "fit.ptx"]).current_dir(&desk.0).output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{options}: {log}");
        log
    };
    assert!(
        assemble("-b cuda-f32:fast --arch sm_90")
            .contains("0 bytes stack frame, 0 bytes spill stores")
    );
    for options in [
        "-b cuda-f32",
        "-b cuda-f64",
        "-b cuda-f32:fast,textbook --plan thorough --arch sm_86",
        "-b cuda-f32:traccc --plan states",
        "-b cuda-f32:fast,direction=eta --arch sm_70",
    ] {
        assemble(options);
    }
}
