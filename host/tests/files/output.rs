//! An output appears whole or not at all.

use std::fs;
use std::io::Write;
use std::path::Path;

use helixfit_io::Output;
use tempfile::TempDir;

fn started(path: &Path) -> Output {
    let mut output = Output::create(path).unwrap();
    output.write_all(b"new").unwrap();
    output
}

#[test]
fn the_old_file_stays_until_the_commit() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("fits.csv");
    fs::write(&path, "old").unwrap();
    let mut abandoned = started(&path);
    abandoned.flush().unwrap();
    drop(abandoned);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    started(&path).commit().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn an_unfinished_file_has_no_name_that_a_signal_could_leave_behind() {
    let folder = TempDir::new().unwrap();
    let mut output = started(&folder.path().join("fits.csv"));
    output.flush().unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_missing_folder_is_reported_before_any_work() {
    let folder = TempDir::new().unwrap();
    let error = Output::create(folder.path().join("absent/fits.csv")).err().unwrap();
    assert!(error.to_string().contains("absent/fits.csv: cannot be written"), "{error}");
}

#[test]
fn a_new_file_has_ordinary_permissions() {
    let folder = TempDir::new().unwrap();
    let [ours, ordinary] = ["ours", "ordinary"].map(|name| folder.path().join(name));
    started(&ours).commit().unwrap();
    fs::write(&ordinary, "").unwrap();
    assert_eq!(ours.metadata().unwrap().permissions(), ordinary.metadata().unwrap().permissions());
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_followed() {
    let folder = TempDir::new().unwrap();
    let link = folder.path().join("latest.csv");
    std::os::unix::fs::symlink("run7.csv", &link).unwrap();
    started(&link).commit().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(folder.path().join("run7.csv")).unwrap(), "new");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to_and_may_close() {
    let folder = TempDir::new().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| fs::read_to_string(&pipe).unwrap());
        started(&pipe).commit().unwrap();
        assert_eq!(reader.join().unwrap(), "new");

        let reader = scope.spawn(|| drop(fs::File::open(&pipe)));
        let output = started(&pipe);
        reader.join().unwrap();
        assert!(output.commit().unwrap_err().is_broken_pipe());
    });
}
