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
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        fs::create_dir(workspace.path("events")).unwrap();
        for file in fs::read_dir(sample()).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), workspace.path("events").join(file.file_name())).unwrap();
        }
        workspace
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
    let workspace = Workspace::new();
    let (out, _) =
        workspace.run("compare events -b cpu-f32:fast -b cpu-f32:textbook,fast --json c.json", 0);
    assert!(out.contains("rounded to f32") && out.contains("pass") && out.contains("fail"));
    let json = workspace.json("c.json");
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
    let (out, err) = Workspace::new().run("fit events -b cpu-f32", 0);
    assert!(
        err.contains("fitted 500 of 500") && !err.contains("assumed") && !err.contains("warning"),
        "{err}"
    );
    let header = out.lines().next().unwrap();
    assert!(header.starts_with("event,particle_id,status,n_measurements,n_outliers,chi2,ndf,loc0,loc1,phi,theta,qop,cov_loc0_loc0,cov_loc0_loc1,"));
    assert!(
        header.contains(",cov_qop_qop,first_geometry_id,first_loc0,")
            && header.ends_with(",first_var_theta,first_var_qop,n_holes")
    );

    let sample = Sample::open(&Source::new(sample())).unwrap();
    let fitter =
        Fitter::new(sample.detector(), &Options::default(), &"cpu-f32".parse().unwrap()).unwrap();
    let fits = fitter.fit(&sample.tracks().unwrap()).unwrap();
    assert_eq!(out.lines().count(), 501);
    for (line, fit) in out.lines().skip(1).zip(fits) {
        let (cells, solution): (Vec<_>, _) = (line.split(',').collect(), fit.result.unwrap());
        assert!(
            cells.len() == 39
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
    let workspace = Workspace::new();
    workspace.run("fit events -o fits.csv", 0);
    assert!(workspace.run("fit events --seeds fits.csv", 0).1.contains("--inflate"));
    assert!(
        !workspace
            .run("fit events --seeds fits.csv --inflate 1e4 --states states.csv", 0)
            .1
            .contains("warning")
    );
    let states = workspace.read("states.csv");
    let measurements = workspace.read("events/event000000000-measurements.csv").lines().count() - 1;
    assert_eq!(states.matches(",measured,").count(), measurements);
    assert!(
        states.contains(",-1,passive,") && states.lines().all(|line| line.split(',').count() == 42)
    );
}

#[test]
fn a_track_that_fails_has_a_status_and_empty_cells() {
    let workspace = Workspace::new();
    workspace.run("simulate -o short --tracks 20 --pt 0.02 --bz 4", 0);
    let (out, _) = workspace.run("fit short", 0);
    let row = out.lines().find(|row| row.contains(",too_few_measurements,")).unwrap();
    assert!(row.split(',').count() == 39 && row.ends_with(&",".repeat(35)));
}

#[test]
fn a_bad_file_is_named_with_its_line_and_leaves_no_output() {
    let workspace = Workspace::new();
    let name = "events/event000000000-measurements.csv";
    let mut lines: Vec<String> = workspace.read(name).lines().map(String::from).collect();
    let surface = lines[811].split(',').nth(1).unwrap().to_owned();
    lines[811] = lines[811].replace(&surface, "42");
    fs::write(workspace.path(name), lines.join("\n") + "\n").unwrap();
    fs::write(workspace.path("fits.csv"), "the old fits").unwrap();

    for command in
        ["fit events -o fits.csv --states new.csv", "compare events --json new.json", "fit events"]
    {
        let (out, err) = workspace.run(command, 2);
        assert!(
            out.is_empty()
                && err.starts_with("error: ")
                && err.contains("measurements.csv, line 812: surface 42")
                && err.ends_with("name another with --detector\n"),
            "{err}"
        );
    }
    assert_eq!(workspace.read("fits.csv"), "the old fits");
    assert_eq!(fs::read_dir(&workspace.0).unwrap().count(), 2);
}

#[test]
fn a_table_that_may_be_cut_off_is_named_even_if_only_its_first_tracks_are_used() {
    let workspace = Workspace::new();
    let name = "events/event000000000-measurement-simhit-map.csv";
    fs::write(workspace.path(name), workspace.read(name).trim_end()).unwrap();
    for line in ["fit events", "bench events -b cpu-f32 --tracks 10 --repeats 1"] {
        let (_, err) = workspace.run(line, 0);
        assert!(err.contains(&format!("warning: {name}, line 5739: the last line")), "{err}");
    }
}

#[test]
fn a_wrong_field_gets_a_warning() {
    let workspace = Workspace::new();
    for field in ["--bz -2", "--bz 1", "--bz 0", "--field 0,2,0"] {
        let (_, err) = workspace.run(&format!("fit events {field}"), 0);
        assert!(
            err.lines().any(|line| line.starts_with("warning") && line.contains("--bz")),
            "{field}: {err}"
        );
    }
    fs::remove_file(workspace.path("events/conditions.json")).unwrap();
    assert!(workspace.run("fit events", 0).1.contains("assumed"));
}

#[test]
fn a_typing_error_gets_the_nearest_word() {
    let workspace = Workspace::new();
    for (typed, meant) in [
        ("fit -b cpu-f23", "`cpu-f32`"),
        ("fit -b cpu-f32:fsat", "`fast`"),
        ("fit -b cpu-f32:trig@helx=approx", "`helix`"),
        ("fit -b cpu-f32:stepper=rk", "`rk4`"),
        ("fit -b cpu-f32:smid=avx2", "`simd`"),
        ("fit -b cpu-f64:fast", "f32 only"),
        ("fit --particle poin", "`pion`"),
        ("fit --chi2cut 3", "--chi2-cut"),
        ("fit --passes 0", "--passes is 0"),
        ("compare --chi2-cut -1", "--chi2-cut is -1"),
        ("fit --threads 4097", "1..=4096"),
        ("fit events --tracks-from amb", "`ambi`"),
        ("fit events --tracks-from tracks_kf.csv", "source of tracks with --tracks-from"),
        ("simulate -o new --tracks 1000000000000000000", "from 1 to 1000000000"),
        ("fit --bz nan", "field"),
        ("simulate -o new --detector traker", "`tracker`"),
        ("simulate -o events", "--force"),
        ("ptx --arch sm_91", "sm_90"),
    ] {
        let (_, err) = workspace.run(typed, 2);
        assert!(err.contains(meant), "{typed}: {err}");
    }
}

#[test]
fn cuda_without_a_card_is_one_line_and_no_fallback() {
    for command in ["fit", "compare", "bench"] {
        let (out, err) = Workspace::new().run(&format!("{command} events -b cuda-f32:fast"), 2);
        assert!(out.is_empty() && err.lines().count() == 1 && err.contains("cpu backend"), "{err}");
        assert_eq!(err.contains("--features cuda"), !cfg!(feature = "cuda"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = Workspace::new()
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

#[test]
fn a_closed_pipe_costs_no_other_output() {
    let workspace = Workspace::new();
    workspace.run("fit events -o fits.csv --states states.csv", 0);
    for (line, whole) in [
        ("fit events --states old.csv", "states.csv"),
        ("fit events --states - -o old.csv", "fits.csv"),
    ] {
        fs::write(workspace.path("old.csv"), "old").unwrap();
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert!(workspace.command(line).stdout(writer).output().unwrap().status.success());
        assert!(workspace.read("old.csv") == workspace.read(whole), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn no_command_writes_over_an_input_or_another_output() {
    let workspace = Workspace::new();
    let path = |name| workspace.path(name);
    fs::write(path("p.json"), "a part").unwrap();
    fs::hard_link(path("events/seeds.csv"), path("hard.csv")).unwrap();
    std::os::unix::fs::symlink("events/event000000000-hits.csv", path("soft.csv")).unwrap();
    std::os::unix::fs::symlink("new.csv", path("dangling.csv")).unwrap();
    let contents = || {
        let entries = ["", "events"].into_iter().flat_map(|it| path(it).read_dir().unwrap());
        entries.map(|entry| fs::read(entry.unwrap().path()).ok()).collect::<Vec<_>>()
    };
    let before = contents();

    for line in [
        "fit events --seeds events/seeds.csv -o events/seeds.csv",
        "fit events --seeds events/seeds.csv --states hard.csv",
        "fit events -o soft.csv",
        "compare events --json events/detector.json.gz",
        "compare events --html events/../events/conditions.json",
        "explain events -b cpu-f32 --json events/event000000000-measurements.csv",
        "tune events --json soft.csv",
        "bench events --json soft.csv",
        "bench --compare p.json p.json --json ./p.json",
        "merge p.json --json p.json",
        "audit p.json --json p.json",
        "simulate -o events --force --detector events/detector.json.gz",
    ] {
        let (_, err) = workspace.run(line, 2);
        assert!(err.contains("would replace the input"), "{line}: {err}");
    }
    for line in [
        "fit events -o new.csv --states ./new.csv",
        "fit events -o new.csv --states dangling.csv",
        "fit events --states -",
        "fit events --states /dev/stdout",
        "compare events --json new --html events/../new",
        "bench --json new --summary other --record-check ./new",
    ] {
        let (_, err) = workspace.run(line, 2);
        assert!(err.contains("are the same file"), "{line}: {err}");
    }
    let appending = fs::File::options().append(true).open(path("hard.csv")).unwrap();
    let mut refit = workspace.command("fit events --seeds events/seeds.csv");
    assert_eq!(refit.stdout(appending).output().unwrap().status.code(), Some(2));
    assert!(contents() == before);
    workspace.run("fit events -o /dev/null --states /dev/null", 0);
}

#[test]
fn the_name_of_an_output_is_true_to_its_content() {
    let workspace = Workspace::new();
    workspace.run("fit events -o fits.csv.gz", 0);
    let (packed, mut text) =
        (fs::File::open(workspace.path("fits.csv.gz")).unwrap(), String::new());
    flate2::read::GzDecoder::new(packed).read_to_string(&mut text).unwrap();
    assert!(text == workspace.run("fit events", 0).0);

    for (line, cause) in [
        ("fit events -o fits.parquet", "format .parquet"),
        ("fit events --states states.ROOT", "format .root"),
        ("compare events --json c.json.bz2", "format .bz2"),
        ("fit events -o newdir/", "names a folder"),
        ("audit --json newdir/.", "names a folder"),
        ("fit events -o events", "names a folder"),
    ] {
        let (_, err) = workspace.run(line, 2);
        assert!(err.contains(cause), "{line}: {err}");
    }
    assert_eq!(fs::read_dir(&workspace.0).unwrap().count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_are_used_as_they_are_and_shown_without_control_characters() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let workspace = Workspace::new();
    let odd = Path::new(OsStr::from_bytes(b"run\x1b[2J\r\x07\xff"));
    fs::rename(workspace.path("events"), workspace.0.path().join(odd)).unwrap();
    let ptx =
        ".version 8.0 .target sm_80 .file 1 \"\x1b[2J.cu\" .entry k() { .loc 1 2 3 neg.f64 a, a; }";
    fs::write(workspace.0.path().join(odd).join("k.ptx"), ptx).unwrap();
    for (line, argument, status) in [
        ("fit -o fits.csv", odd.to_owned(), 0),
        ("compare -b cpu-f32", odd.to_owned(), 0),
        ("fit", odd.join("absent"), 2),
        ("fit --passes", "\x07\x1b[2J".into(), 2),
        ("audit --no-registers", odd.join("k.ptx"), 1),
        ("simulate -o new --tracks 3 --detector", odd.join("detector.json.gz"), 0),
    ] {
        let output = workspace.command(line).arg(argument).output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {shown}");
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{line}: {shown:?}");
    }
}

#[test]
fn too_many_threads_in_the_environment_are_refused() {
    let workspace = Workspace::new();
    let output = workspace.command("fit").env("RAYON_NUM_THREADS", "1000000").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("the limit is"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let (_, err) = Workspace::new().run("fit events -o /dev/full", 2);
    assert!(err.contains("/dev/full") && err.contains("space"), "{err}");
}

#[test]
fn bench_reports_the_kernel_and_the_total() {
    let workspace = Workspace::new();
    workspace.run("bench events -b cpu-f32 --threads 1 --repeats 1 --json b.json", 0);
    let json = workspace.json("b.json");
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
    let (out, _) = Workspace::new().run("backends", 0);
    assert!(
        ["cpu-f32", "cuda-f64", "stepper", "traccc", "helix", "simd"]
            .iter()
            .all(|word| out.contains(word))
    );
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_assembles_each_kernel_and_the_fast_one_spills_nothing() {
    let workspace = Workspace::new();
    let assemble = |options: &str| {
        fs::write(workspace.path("fit.ptx"), workspace.run(&format!("ptx {options}"), 0).0)
            .unwrap();
        let mut ptxas = Command::new(std::env::var_os("PTXAS").unwrap_or("ptxas".into()));
        let output = ptxas
            .args(["-v", "-arch=sm_90", "fit.ptx"])
            .current_dir(&workspace.0)
            .output()
            .unwrap();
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

#[test]
fn without_a_card_compare_points_to_the_twin_on_the_cpu() {
    let (_, err) = Workspace::new().run("compare -b cuda-f32:textbook,fast", 2);
    assert!(err.contains("-b cpu-f32:textbook,fast"), "{err}");
}
