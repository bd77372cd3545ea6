//! A table that is saved another way gives the same event.

use crate::folder::*;

const TABLES: [&str; 7] = [MEASUREMENTS, HITS, MAP, PARTICLES, FOUND, "seeds.csv", "detectors.csv"];

#[track_caller]
fn assert_same<B: AsRef<[u8]>>(tables: &[&str], respell: impl Fn(&str) -> B) {
    for start in [Folder::acts, || Folder::acts().found()] {
        let clean = start().without("detector.json");
        let respelled = tables.iter().fold(start(), |folder, name| folder.edited(name, &respell));
        let respelled = respelled.without("detector.json");
        assert_eq!(respelled.event(), clean.event());
        assert_eq!(respelled.detector().surfaces(), clean.detector().surfaces());
    }
}

/// The table with each row's cells changed, and written with this delimiter.
fn recast(text: &str, delimiter: u8, change: impl Fn(&mut Vec<String>)) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    for row in
        csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).deserialize()
    {
        let mut cells = row.unwrap();
        change(&mut cells);
        writer.write_record(cells).unwrap();
    }
    writer.into_inner().unwrap()
}

#[test]
fn line_ends_do_not_matter() {
    assert_same(&TABLES, |text| text.replace('\n', "\r\n"));
    assert_same(&TABLES, |text| text.replace('\n', "\r"));
}

#[test]
fn byte_order_marks_and_gzip_do_not_matter() {
    let marked = |text: &str| format!("\u{feff}{text}");
    assert_same(&TABLES, marked);
    assert_same(&TABLES, |text| {
        marked(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    });
    assert_same(&TABLES, |text| gzip(marked(text)));
}

#[test]
fn a_packed_file_may_be_named_so() {
    let folder = Folder::acts();
    let packed = gzip(folder.text(HITS));
    assert_eq!(
        folder.without(HITS).with(&format!("{HITS}.gz"), packed).event(),
        Folder::acts().event()
    );
}

#[test]
fn titles_comments_and_blank_rows_do_not_matter() {
    assert_same(&TABLES, |text| format!("Run 12, by \"Ana\n\n# geometry_id, particle_id\n{text}"));
    assert_same(&TABLES, |text| text.replace('\n', "\n\n  \n,,\n# checked,\"twice\n"));
}

#[test]
fn spaces_and_letter_case_do_not_matter() {
    assert_same(&TABLES, |text| text.to_uppercase());
    assert_same(&TABLES, |text| {
        recast(text, b',', |cells| cells.iter_mut().for_each(|cell| *cell = format!(" {cell}  ")))
    });
}

#[test]
fn tabs_and_semicolons_with_decimal_commas_do_not_matter() {
    assert_same(&TABLES, |text| recast(text, b'\t', |_| {}));
    assert_same(&TABLES, |text| {
        recast(text, b';', |cells| cells.iter_mut().for_each(|cell| *cell = cell.replace('.', ",")))
    });
}

#[test]
fn the_order_of_columns_and_extra_columns_do_not_matter() {
    assert_same(&TABLES, |text| recast(text, b',', |cells| cells.reverse()));
    assert_same(&TABLES, |text| recast(text, b',', |cells| cells.insert(0, "remark, long".into())));
    assert_same(&TABLES, |text| recast(text, b',', |cells| cells.push(String::new())));
}

#[test]
fn cells_may_lie_anywhere_in_a_long_line() {
    for width in (1..70).chain([70_000, 300_000]) {
        let padded = |cells: &mut Vec<String>| cells.insert(1, "x".repeat(width));
        assert_same(&[MEASUREMENTS, MAP], |text| recast(text, b',', padded));
    }
}

#[test]
fn the_order_of_rows_does_not_matter() {
    assert_same(&[MEASUREMENTS, MAP, PARTICLES, FOUND], |text| {
        let mut lines: Vec<_> = text.lines().collect();
        lines[1..].reverse();
        lines.join("\n") + "\n"
    });
}
