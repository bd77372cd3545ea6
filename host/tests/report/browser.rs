//! The page in headless Chromium: `cargo test --test report browser -- --ignored`.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::command::Folder;

/// The name of the folder of events.
const HOSTILE: &str = "<img src=x onerror=alert(1)><script>alert(2)<&\"'";

/// What `probe.js` saw in the `page`.
fn visit(folder: &Folder, page: &str) -> Value {
    let probe = format!("<head><script>{}</script>", include_str!("probe.js"));
    let path = folder.path("probed.html");
    std::fs::write(&path, page.replacen("<head>", &probe, 1)).unwrap();

    let mut chromium = Command::new("chromium");
    if path.metadata().unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --dump-dom";
    chromium.args(flags.split_whitespace()).arg("--host-resolver-rules=MAP * ~NOTFOUND");
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let output = chromium.arg(&path).output().expect("chromium should be on PATH");
    let seen = String::from_utf8(output.stdout).unwrap();
    let seen = seen.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let (seen, _) = seen.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(seen).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn the_page_loads_alone_saves_every_plot_and_keeps_names_as_text() {
    let folder = Folder::with_events("--tracks 300");
    std::fs::rename(folder.path("events"), folder.path(HOSTILE)).unwrap();
    let ended = folder.run_with(&["compare", HOSTILE, "-b", "cpu-f32", "--html", "report.html"]);
    assert_eq!(ended.status, 0, "{}", ended.err);
    let page = folder.text("report.html");

    let seen = visit(&folder, &page);
    assert_eq!(seen["faults"], json!([]));
    assert!(seen["origin"].as_str().unwrap().contains(HOSTILE), "{}", seen["origin"]);
    assert!(seen["title"].as_str().unwrap().contains(HOSTILE));
    let saved = seen["saved"].as_array().unwrap();
    assert!(saved.len() > 30 && seen["charts"] == saved.len(), "{} were saved", saved.len());
    assert!(saved.iter().all(|file| file["isSvg"] == true));
    assert_eq!(saved[0]["name"], "shift-against-pt-stable-formulation-d0.svg");
    let words = saved[0]["words"].as_str().unwrap();
    assert!(["pT [GeV]", "cpu-f32", "rounding floor"].iter().all(|word| words.contains(word)));
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    for provenance in ["exact f32", "300 tracks", "T along z", env!("CARGO_PKG_VERSION")] {
        assert!(words.contains(provenance), "{provenance}: {words}");
    }

    // The probe does notice a name that has become markup.
    let broken = visit(&folder, &page.replace("&lt;img src=x onerror=alert(1)&gt;", "<img src=x>"));
    assert_ne!(broken["faults"], json!([]));
}
