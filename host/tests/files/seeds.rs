//! A table of seeds stays on disk, and each event fetches its own rows.

use helixfit::event::TrackId;
use helixfit::fit::State;
use helixfit::{Fits, Status};
use helixfit_report::FitsCsv;
use nalgebra::Vector5;

use crate::folder::*;

/// The fixture's seed for this event and particle, with `loc0` set to the particle's number.
fn row(event: u32, particle: u32) -> String {
    format!("{event},1,0,{particle},0,0,0,0,0.5,{particle},-0.03,0.01,1.57,-0.4,1,2,3,4,5\n")
}

/// The rows of event 3 lie far apart, among those of other events.
fn scattered(text: &str) -> String {
    let others = |event| (0..3000).map(|particle| row(event, particle)).collect::<String>();
    let header = text.lines().next().unwrap();
    [header, "\n", &others(9), &row(3, 2), "# note\n", &others(1), &row(3, 1)].concat()
}

#[test]
fn an_event_finds_its_seeds_wherever_they_are_and_however_they_are_saved() {
    let spellings: [fn(String) -> Vec<u8>; 5] = [
        String::into_bytes,
        gzip,
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| text.replace('\n', "\r").into_bytes(),
        |text| text.trim_end().replace('\n', "\r\n\r\n").into_bytes(),
    ];
    for spell in spellings {
        let tracks =
            Folder::acts().edited("seeds.csv", |text| spell(scattered(text))).event().tracks;
        let loc0: Vec<_> = tracks.iter().map(|track| track.seed.unwrap().parameters[0]).collect();
        assert_eq!(loc0, [1.0, 2.0]);
    }
}

#[test]
fn a_fault_in_a_fetched_row_has_its_line() {
    let broken = |text: &str| scattered(text) + &row(3, 7).replace("1.57", "wide");
    let words = ["seeds.csv, line 6005: theta is `wide`"];
    Folder::acts().edited("seeds.csv", broken).is_refused(&words);
    Folder::acts().edited("seeds.csv", |text| gzip(broken(text))).is_refused(&words);
}

#[test]
fn a_fit_without_a_perigee_has_those_cells_empty_and_is_no_seed() {
    let mut fits = Fits::default();
    fits.resize(2);
    for row in 0..2 {
        (fits.event[row], fits.id[row]) = (3, TrackId::Barcode([1, 0, 1 + row as u32, 0, 0]));
        (fits.status[row], fits.chi2[row], fits.holes[row]) = (Status::Ok, 1.5, 4);
        fits.first[row] =
            State { parameters: Vector5::repeat(0.5), variances: Vector5::repeat(2.0) };
    }
    (fits.perigee[1], fits.covariance[1]) = (Vector5::repeat(0.25), [3.0; 15]);
    let mut table = Vec::new();
    FitsCsv::default()
        .header(&mut table)
        .and_then(|()| FitsCsv::default().rows(&mut table, &fits))
        .unwrap();

    let without = str::from_utf8(&table).unwrap().lines().nth(1).unwrap();
    let (empty, first) = (",".repeat(20), "0.5,".repeat(5) + &"2.0,".repeat(5));
    assert_eq!(without, format!("3,1-0-1-0-0,ok,0,0,1.5,0,{empty}0,{first}4"));
    let event = Folder::acts().with("seeds.csv", table).event();
    assert_eq!((event.tracks[0].seed, event.census.tracks_without_seed), (None, 1));
    assert_eq!(event.tracks[1].seed.unwrap().parameters, Vector5::repeat(0.25));
}
