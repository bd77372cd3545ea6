//! A file beyond a limit is refused in little memory, and a large one is audited in little. The
//! program is given too little to do otherwise.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use tempfile::TempDir;

const ALLOWED_MIB: usize = 128;

/// `start`, then `piece` so many times. Gzip files can be joined, so little has to be packed.
fn packed(start: &str, piece: &str, times: usize) -> Vec<u8> {
    let gzip = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    [gzip(start), gzip(&piece.repeat(100)).repeat(times.div_ceil(100))].concat()
}

#[track_caller]
fn assert_refused(command: &str, content: &[u8], words: &str) {
    assert_ends(command, content, 2, words);
}

#[track_caller]
fn assert_ends(command: &str, content: &[u8], status: i32, words: &str) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("file"), content).unwrap();
    let script = format!("ulimit -d {} && exec \"$0\" {command} file", ALLOWED_MIB << 10);
    let output = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_helixfit")])
        .env("RAYON_NUM_THREADS", "1")
        .current_dir(&folder)
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let said = if status == 2 { &err } else { &out };
    assert!(output.status.code() == Some(status) && said.contains(words), "{err}");
}

const READ_DETECTOR: &str = "simulate -o events --detector";
const TOO_MANY: &str = "limit of 2000000 surfaces";
const ACTS_START: &str = r#"{"entries":["#;
const ACTS_SURFACE: &str = concat!(
    r#"{"value":{"geo_id":1,"bounds":{"type":"LineBounds","values":[1,1]},"transform":{}}},"#,
    "\n"
);

#[test]
fn too_many_surfaces_of_acts() {
    let json = packed(ACTS_START, ACTS_SURFACE, 2_000_100);
    assert_refused(READ_DETECTOR, &json, "line 2000002: the detector has more than the limit");
}

#[test]
fn too_many_surfaces_of_detray_over_all_volumes() {
    let surface = r#"{"identifier":1,"type":1,"masks":[{"shape":5,"boundaries":[1,1]}]}"#;
    let volume = format!(r#"{{"index":0,"surfaces":[{}]}},"#, [surface; 100].join(","));
    assert_refused(READ_DETECTOR, &packed(r#"{"data":{"volumes":["#, &volume, 20_100), TOO_MANY);
}

#[test]
fn too_many_surfaces_in_a_table() {
    let mut table = "geometry_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_xw,rot_yu,rot_yv,rot_yw,\
                     rot_zu,rot_zv,rot_zw,module_minhu,module_maxhu,module_hv\n"
        .to_owned();
    table.extend((0..=2_000_000).map(|id| format!("{id},1,0,0,0,1,0,0,0,1,0,0,0,1,1,1,1\n")));
    assert_refused(READ_DETECTOR, table.as_bytes(), TOO_MANY);
}

#[test]
fn nesting_at_the_end_of_a_large_file() {
    let json = [packed(ACTS_START, ACTS_SURFACE, 1_900_000), packed("", "[", 100)].concat();
    assert_refused(READ_DETECTOR, &json, "line 1900001: the JSON is nested beyond the limit");
}

#[test]
fn a_gzip_file_that_unpacks_too_far() {
    let mut spaces = GzEncoder::new(Vec::new(), Compression::default());
    spaces.write_all(&vec![b' '; 1 << 20]).unwrap();
    let bomb = spaces.finish().unwrap().repeat(4 * ALLOWED_MIB);
    for command in ["merge", "audit"] {
        assert_refused(command, &bomb, "unpacked size is beyond the limit");
    }
}

#[test]
fn a_line_without_end() {
    assert_refused(READ_DETECTOR, &packed("", &"7".repeat(1000), 200_000), "limit of 1 MiB");
}

#[test]
fn a_part_whose_state_unpacks_too_far() {
    let mut state = ZlibEncoder::new(Vec::new(), Compression::default());
    // In MessagePack, a map whose first key has 2^31 bytes.
    state.write_all(&[0x81, 0xdb, 0x80, 0, 0, 0]).unwrap();
    state.write_all(&vec![b'a'; (2 * ALLOWED_MIB) << 20]).unwrap();
    let state = BASE64_STANDARD.encode(state.finish().unwrap());
    let part = serde_json::json!({"format": 1, "part":
        {"format": 1, "shard": [0, 1], "tolerance": 0.1, "origin": {}, "state": state}});
    assert_refused("merge", part.to_string().as_bytes(), "damaged");
}

#[test]
fn more_tracks_than_a_benchmark_can_hold() {
    assert_refused("bench --tracks 20000000", b"", "20000000 tracks take about 80.0 GB");
}

const AUDIT: &str = "audit --no-registers --json /dev/null";
const PTX_START: &str = ".version 8.0\n.target sm_80\n.file 1 \"/src/fit.cu\"\n";

#[test]
fn a_long_chain_of_calls_is_audited() {
    let link = |i| format!(".func f{i}() {{ neg.f64 a, a; call x{i}; call f{}; }}\n", i + 1);
    let ptx = PTX_START.to_owned() + &(0..20_000).map(link).collect::<String>();
    assert_ends(AUDIT, ptx.as_bytes(), 1, "   20000       0       0   40000  function f0\n");
}

#[test]
fn many_lines_of_fp64_are_audited() {
    let line = |i| format!(".loc 1 {i} 0\nfma.rn.f64 %fd1, %fd2, %fd3, %fd4;\n");
    let ptx =
        format!("{PTX_START}.entry k() {{\n{}}}", (1..=200_000).map(line).collect::<String>());
    assert_ends(AUDIT, ptx.as_bytes(), 1, "FP64 instructions: 200000 of 200000");
}
