//! A broken file is refused with its name, its line and the cause.

use crate::folder::*;

#[test]
fn an_unknown_surface_names_the_id_the_line_and_the_detector() {
    Folder::acts().replacing(MEASUREMENTS, SECOND_PLANE, "77").is_refused(&[
        "event000000003-measurements.csv, line 3: surface 77 is not in the detector\n       ",
        "detector.json; name another",
    ]);
}

#[test]
fn lines_are_counted_through_titles_blank_lines_and_crlf() {
    Folder::acts()
        .replacing(MEASUREMENTS, "2.02", "two")
        .edited(MEASUREMENTS, |text| format!("title\n{text}").replace('\n', "\r\n\n# note\r\n"))
        .is_refused(&["line 13: local0 is `two`"]);
}

#[test]
fn an_id_that_a_spreadsheet_rounded_is_named_as_such() {
    for rounded in ["5.04403E+17", "504403433143402000", "504403433143402752.0"] {
        let folder = Folder::acts().replacing(MEASUREMENTS, SECOND_PLANE, rounded);
        folder.is_refused(&["line 3", rounded, "spreadsheet"]);
    }
}

#[test]
fn a_comma_among_decimal_points_is_not_guessed_at() {
    let folder =
        Folder::acts().edited(HITS, |text| text.replace(',', "\t").replace("300", "1,300"));
    folder.is_refused(&["line 6", "`1,300`", "thousands"]);
}

#[test]
fn a_true_momentum_must_be_finite() {
    Folder::acts().replacing(PARTICLES, "2.5", "nan").is_refused(&["line 2", "px", "finite"]);
}

#[test]
fn a_cut_off_last_line_is_refused() {
    let cut = |by: usize| move |text: &str| text[..text.len() - by].to_owned();
    Folder::acts().edited(MEASUREMENTS, cut(12)).is_refused(&[MEASUREMENTS, "line 7", "cut off"]);
    Folder::acts().found().edited(FOUND, cut(5)).is_refused(&[FOUND, "line 3", "cut off"]);
    Folder::acts().edited("detector.json", cut(30)).is_refused(&["line 6", "cut off"]);
    Folder::acts().edited(HITS, |text| gzip(text)[..90].to_vec()).is_refused(&[HITS, "cut off"]);
}

#[test]
fn duplicates_are_refused() {
    let again = |text: &str| format!("{text}{}\n", text.lines().nth(1).unwrap());
    Folder::acts()
        .edited(MEASUREMENTS, again)
        .is_refused(&["line 8", "duplicate measurement_id 0"]);
    Folder::acts().edited(PARTICLES, again).is_refused(&["line 5", "duplicate particle 1-0-1-0-0"]);
    Folder::acts().edited("seeds.csv", again).is_refused(&["line 3", "second seed"]);
    Folder::acts().found().edited(FOUND, again).is_refused(&["line 4", "duplicate track_id 8"]);
}

#[test]
fn a_measured_coordinate_needs_a_positive_variance() {
    for variance in ["0", "-0.0004"] {
        let folder = Folder::acts().replacing(MEASUREMENTS, "0.0004", variance);
        folder.is_refused(&["line 2", "var_local1", "positive variance"]);
    }
}

#[test]
fn a_rotation_that_is_not_one_is_refused() {
    for wrong in ["[0, 0, 2, 1,", "[0, 0, -1, 1,"] {
        let folder = Folder::acts().replacing("detector.json", "[0, 0, 1, 1,", wrong);
        folder.is_refused(&["detector.json, line 2", "rotation"]);
    }
    let folder = Folder::acts().without("detector.json");
    let folder = folder.replacing("detectors.csv", "200,0,0,0", "200,0,0,0.5");
    folder.is_refused(&["detectors.csv, line 4", "rotation"]);
}

#[test]
fn a_missing_file_or_column_is_named() {
    Folder::acts().without(FOUND).without(MAP).is_refused(&[MAP, "missing"]);
    Folder::acts().without(FOUND).found().is_refused(&[FOUND, "missing"]);
    Folder::acts()
        .with("event000000004-measurements.csv", "")
        .is_refused(&["event000000004-hits.csv"]);
    Folder::acts()
        .replacing(MEASUREMENTS, "var_local1", "sigma")
        .is_refused(&["line 1", "`var_local1`"]);
    Folder::acts().with(HITS, "").is_refused(&[HITS, "empty"]);
}

#[test]
fn hits_that_were_sorted_no_longer_match_their_map() {
    let sorted = |text: &str| {
        let mut lines: Vec<_> = text.lines().collect();
        lines[1..].sort_unstable();
        lines.join("\n")
    };
    Folder::acts().edited(HITS, sorted).is_refused(&[MAP, "line 3", "sorted"]);
}

#[test]
fn trackml_is_refused_by_name() {
    let folder = Folder::acts().without(MEASUREMENTS).without(MAP).without(FOUND);
    folder.with(HITS, "hit_id,x,y,z,volume_id,layer_id,module_id\n").is_refused(&["TrackML"]);
}

#[test]
fn brackets_in_a_string_are_not_nesting_wherever_its_escapes_fall() {
    for shift in 0..64 {
        let note = format!(r#""note": "{}\"{}\\", "entries""#, " ".repeat(shift), "[".repeat(99));
        let folder = Folder::acts().replacing("detector.json", "\"entries\"", &note);
        assert_eq!(folder.detector().surfaces().len(), 4);
        let deep = format!("\"deep\":\n{}\n", "[".repeat(64));
        folder
            .replacing("detector.json", "\"entries\"", &deep)
            .is_refused(&["line 2", "64 levels"]);
    }
}

#[test]
fn a_header_may_have_1000_lines_above_it() {
    let titled = |count| Folder::acts().edited(HITS, |text| "title\n".repeat(count) + text);
    assert_eq!(titled(1000).event(), Folder::acts().event());
    titled(1001).is_refused(&[HITS, "limit of 1000 lines"]);
}

#[test]
fn the_limits_hold() {
    let long = "7".repeat(3 << 20);
    Folder::acts().with(HITS, &long).is_refused(&["line 1", "limit of 1 MiB"]);
    Folder::acts().replacing(HITS, "10.5", &long).is_refused(&["line 4", "limit of 1 MiB"]);
    let deep = format!("\"notes\": {}, \"entries\"", "[".repeat(100));
    Folder::acts().replacing("detector.json", "\"entries\"", &deep).is_refused(&["64 levels"]);
    let spaces = gzip(" ".repeat(1 << 20)).repeat(40);
    let bomb = |text: &str| [gzip(text), spaces].concat();
    Folder::acts().edited("detector.json", bomb).is_refused(&["unpacked size", "limit"]);
}
