//! Whatever is done to a file, reading it ends in events or in an error that can be printed.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::folder::*;

/// Words that mean something to one reader or another.
const WORDS: &[&str] = &[
    "",
    "0",
    "1",
    "2",
    "-1",
    "nan",
    "inf",
    "1e308",
    "1e999",
    "1e-320",
    "18446744073709551615",
    "18446744073709551616",
    "null",
    "[]",
    "{}",
    "[",
    "]",
    "\"",
    ",",
    ";",
    "\n",
    "\r",
    "#",
    "\0",
    "\u{feff}",
];

#[derive(Clone, Debug)]
enum Edit {
    Cut,
    Byte(u8),
    Insert(&'static str),
    /// Most edits of single bytes break the syntax; this one gets past it.
    ReplaceNumber(&'static str),
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let edit = prop_oneof![
        1 => Just(Edit::Cut),
        1 => any::<u8>().prop_map(Edit::Byte),
        1 => select(WORDS).prop_map(Edit::Insert),
        6 => select(WORDS).prop_map(Edit::ReplaceNumber),
    ];
    prop::collection::vec((any::<Index>(), edit), 1..3)
}

fn apply(bytes: &mut Vec<u8>, place: Index, edit: &Edit) {
    let at = place.index(bytes.len() + 1);
    match *edit {
        Edit::Cut => bytes.truncate(at),
        Edit::Byte(byte) => bytes.insert(at, byte),
        Edit::Insert(word) => drop(bytes.splice(at..at, word.bytes())),
        Edit::ReplaceNumber(word) => {
            let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let length =
                bytes[start..].iter().take_while(|byte| b"0123456789.e-".contains(byte)).count();
            bytes.splice(start..start + length, word.bytes());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_edit_makes_a_reader_panic(
        fixture in select(&["acts", "detray"][..]),
        file: Index,
        found: bool,
        edits in edits(),
    ) {
        let mut folder = if found { Folder::of(fixture).found() } else { Folder::of(fixture) };
        let mut paths: Vec<_> = folder.path("").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        let path = file.get(&paths);
        if path.ends_with("detectors.csv") {
            folder.source.detector = Some(path.clone());
        }
        let mut bytes = std::fs::read(path).unwrap();
        edits.iter().for_each(|(place, edit)| apply(&mut bytes, *place, edit));
        std::fs::write(path, bytes).unwrap();

        match folder.read() {
            Ok((dataset, events)) => {
                let measurements = events.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.measurements);
                for measurement in measurements {
                    prop_assert!(dataset.detector().surface(measurement.surface).is_some());
                }
                for surface in dataset.detector().surfaces() {
                    let slab = surface.material.slab_at([1e9, 1e9]);
                    prop_assert!(slab.is_none_or(|slab| slab < surface.material.slabs().len()));
                }
            }
            Err(error) => {
                prop_assert!(error.path().starts_with(&folder.source.folder));
                prop_assert!(error.to_string().lines().count() <= 2, "{error}");
            }
        }
    }
}
