//! Nothing in a folder is passed over or cut short in silence.

use crate::folder::*;

#[test]
fn a_last_line_without_its_end_is_read_and_named_if_its_last_cell_is_used() {
    assert_eq!(Folder::acts().notes(), "");
    for name in [MEASUREMENTS, HITS, MAP, PARTICLES, "seeds.csv"] {
        let open = Folder::acts().edited(name, |text| text.trim_end().to_owned());
        assert_eq!(open.event().tracks, Folder::acts().event().tracks);
        let line = open.text(name).lines().count();
        assert!(open.notes().contains(&format!("{name}, line {line}: the last line has no")));

        let unused = |text: &str| text.replace('\n', ",remark\n").trim_end().to_owned();
        assert_eq!(Folder::acts().edited(name, unused).notes(), "");
    }
    let closed_by_a_quote = Folder::acts().found().edited(FOUND, |it| it.trim_end().to_owned());
    assert_eq!(closed_by_a_quote.notes(), "");
}

#[test]
fn a_map_that_ends_early_is_told_from_noise() {
    for rows in 0..6 {
        let start = |text: &str| text.split_inclusive('\n').take(1 + rows).collect::<String>();
        let notes = Folder::acts().edited(MAP, start).notes();
        assert!(notes.contains(&format!("{MAP} seems to end early")), "{rows} rows: {notes}");
    }
    // The fixture's last measurement is noise. Now a hit elsewhere has no measurement either.
    let lost_hit = |text: &str| format!("{text}{}\n", text.lines().nth(1).unwrap());
    assert_eq!(Folder::acts().edited(HITS, lost_hit).notes(), "");
}

#[test]
fn an_event_saved_as_tsv_is_read() {
    let tabs = Folder::acts().edited(HITS, |text| text.replace(',', "\t"));
    assert_eq!(tabs.renaming(HITS, "event000000003-hits.tsv").event(), Folder::acts().event());
}

#[test]
fn an_event_under_an_ending_that_is_not_read_is_named() {
    let packed = "event000000004-measurements.csv.bz2";
    assert!(Folder::acts().with(packed, "BZh").notes().contains(packed));
    assert_eq!(Folder::acts().with(&format!("{HITS}.bak"), "").notes(), "");

    let packed = format!("{MEASUREMENTS}.xz");
    Folder::acts().renaming(MEASUREMENTS, &packed).is_refused(&[&packed, "not read"]);
    let all = [MEASUREMENTS, HITS, MAP, PARTICLES, FOUND].into_iter();
    all.fold(Folder::acts(), |folder, name| folder.renaming(name, &format!("{name}.bz2")))
        .is_refused(&[".csv.bz2", "not read"]);
}
