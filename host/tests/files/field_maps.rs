//! Field maps as people save them, and what is wrong with some.

use helixfit::detector::builtin;
use helixfit::fit::{FieldAxis, FieldMap};
use helixfit::io::{Error, FieldSource, doubts_about_field};

use crate::folder::gzip;

fn read_with(
    content: impl AsRef<[u8]>,
    adjust: impl FnOnce(&mut FieldSource),
) -> Result<(FieldMap, Vec<String>), Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let mut source = FieldSource::new(file.path());
    adjust(&mut source);
    source.read()
}

#[track_caller]
fn read(content: impl AsRef<[u8]>) -> FieldMap {
    read_with(content, |_| {}).unwrap().0
}

#[track_caller]
fn is_refused(content: impl AsRef<[u8]>, words: &str) {
    let message = read_with(content, |_| {}).expect_err("it was read").to_string();
    assert!(message.contains(words), "no `{words}` in: {message}");
}

/// A solenoid's field near its centre, in numbers that every format holds exactly.
fn solenoid(z: FieldAxis) -> FieldMap {
    let field = |[r, z, _]: [f64; 3]| [r * z / 65536.0, 2.0 - z * z / 65536.0, 0.0];
    FieldMap::new(&[FieldAxis::new([0.0, 64.0], 3), z], field).unwrap()
}

fn flat() -> FieldMap {
    solenoid(FieldAxis::new([-128.0, 128.0], 5))
}

/// A dipole's, which is along y.
fn dipole(axes: [FieldAxis; 3]) -> FieldMap {
    FieldMap::new(&axes, |[x, y, z]| {
        [x * y / 1024.0, 1.5 + (x * x + z * z) / 1024.0, y * z / 1024.0]
    })
    .unwrap()
}

fn solid() -> FieldMap {
    dipole([(8.0, 3), (16.0, 5), (4.0, 3)].map(|(end, nodes)| FieldAxis::new([-end, end], nodes)))
}

/// A line for each node, whose cells `join` puts together.
fn rows(map: &FieldMap, join: impl Fn(Vec<f64>) -> String) -> Vec<String> {
    let axes = map.axes().len();
    map.nodes()
        .map(|(at, field)| join([&at[..axes], &field.map(f64::from)[..axes]].concat()) + "\n")
        .collect()
}

fn between(delimiter: &str) -> impl Fn(Vec<f64>) -> String {
    move |cells| Vec::from_iter(cells.iter().map(f64::to_string)).join(delimiter)
}

#[test]
fn a_table_may_be_saved_in_any_order_and_spelling() {
    for map in [flat(), solid()] {
        let text = |delimiter| rows(&map, between(delimiter)).concat();
        let mut shuffled = rows(&map, between(" "));
        shuffled.sort_by_key(|row| row.bytes().rev().collect::<Vec<_>>());
        for spelling in [
            shuffled.concat(),
            text("\t"),
            text(", "),
            text(";").replace('.', ","),
            text("   ").replace('.', ",").replace('\n', " \r\n  "),
            text(" ").replace('\n', " # a node\n% more\n\nplane\n"),
            format!("\u{feff}A map\n3 5\n  # in mm\n{}", text(" ")),
            rows(&map, |cells| {
                Vec::from_iter(cells.iter().map(|it| format!("\"{it:E}\""))).join(",")
            })
            .concat(),
        ] {
            assert_eq!(read(&spelling), map, "{spelling}");
        }
        assert_eq!(read(gzip(text(" "))), map);
    }
}

#[test]
fn a_header_gives_the_order_of_the_columns_and_their_units() {
    let line = |it: Vec<f64>| format!("7,{},{},{},{}", it[3] * 1e4, it[1] / 10.0, it[0], it[2]);
    assert_eq!(read(format!(",B_z [G],Z (cm),r,Br\n{}", rows(&flat(), line).concat())), flat());
    is_refused(
        format!("r phi z Bz\n{}", rows(&flat(), between(" ")).concat()),
        "its columns are r, phi",
    );

    let noted = rows(&flat(), |cells| between(",")(cells) + ",,measured").concat();
    assert_eq!(read(format!("r,z,Br,Bz,,note\n{noted}")), flat());

    let extra = rows(&flat(), |cells| between(" ")(cells) + " 9").concat();
    let (map, notes) = read_with(extra, |_| {}).unwrap();
    assert!(map == flat() && notes[0].contains("has 5 columns"));
}

#[test]
fn units_and_a_scale_may_be_given() {
    let line =
        |it: Vec<f64>| between(" ")(vec![it[0] / 10.0, it[1] / 10.0, it[2] * -2e4, it[3] * -2e4]);
    let adjust = |source: &mut FieldSource| {
        (source.units, source.scale) = ("Gauss,cm".parse().unwrap(), -0.5)
    };
    assert_eq!(read_with(rows(&flat(), line).concat(), adjust).unwrap().0, flat());
}

#[test]
fn a_mirrored_solenoid_or_dipole_has_the_right_signs() {
    let octant = dipole(
        [(8.0, 2), (16.0, 3), (4.0, 2)].map(|(end, nodes)| FieldAxis::new([0.0, end], nodes)),
    );
    let mirrored =
        |part: &FieldMap| read_with(rows(part, between(" ")).concat(), |it| it.mirror = true);
    assert_eq!(mirrored(&solenoid(FieldAxis::new([0.0, 128.0], 3))).unwrap().0, flat());
    assert_eq!(mirrored(&octant).unwrap().0, solid());
    assert!(mirrored(&flat()).unwrap_err().to_string().contains("nothing to mirror"));
}

#[test]
fn a_broken_lattice_is_refused_by_name() {
    let all = rows(&flat(), between(" "));
    let with =
        |row: usize, new: &str| [&all[..row], &[new.to_owned()], &all[row + 1..]].concat().concat();
    is_refused(with(4, ""), "the node at r = 32, z = -64 mm is missing");
    is_refused(all.concat() + &all[4], "line 16: the node at r = 32, z = -64 mm is doubled");
    is_refused(with(4, "32 -64 nan 2\n"), "line 5: Br is `nan`");
    is_refused(with(0, "0 -128 0 NaN\n"), "line 1: Bz is `NaN`");
    is_refused(with(4, "NaN -64 0 2\n"), "line 5: r is `NaN`");
    is_refused(with(0, "0 (128) (0) 2\n"), "line 1: z is `(128)`");
    is_refused(with(4, "32 -64 1e30 2\n"), "beyond 1e7 T");
    is_refused(with(4, "32 -64 0\n"), "line 5: 3 cells");
    is_refused(all.concat().replace(" 128 ", " 200 "), "the spacing of z is uneven");
    is_refused(all[..3].concat(), "z needs at least two nodes");
    is_refused("", "this is no field map");
    let diagonal = String::from_iter((0..400).map(|n| format!("{n} {n} {n} 0 0 1\n")));
    is_refused(diagonal, "the map has 64000000 nodes, and the limit is");
}

/// `solid` as covfie writes it, in single or double precision.
fn covfie(double: bool) -> Vec<u8> {
    let (map, tags) = (solid(), [0xAB00_0000_u32, 0xAB02_0000, 0xAB02_0010, 0xAB01_0000]);
    let open = |block: usize| [0xC04F_1EAB, tags[block]].map(u32::to_le_bytes).concat();
    let matrix = [[0.125, 0.0, 0.0, 1.0], [0.0, 0.125, 0.0, 2.0], [0.0, 0.0, 0.25, 1.0_f32]];
    let mut bytes = [open(0), open(1)].concat();
    bytes.extend(matrix.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
    bytes.extend([open(2), [3, 5, 3].map(u64::to_le_bytes).concat(), open(3)].concat());
    bytes.extend([&(4_u32 << u8::from(double)).to_le_bytes()[..], &45_u64.to_le_bytes()].concat());
    let mut nodes = Vec::from_iter(map.nodes());
    nodes.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
    for value in nodes.iter().flat_map(|node| node.1).map(|it| f64::from(it) * 0.000_299_792_458) {
        bytes.extend(if double {
            value.to_le_bytes().to_vec()
        } else {
            (value as f32).to_le_bytes().to_vec()
        });
    }
    bytes.extend(
        tags.iter()
            .rev()
            .flat_map(|tag| [0xC04F_1E70, tag + 0x2000_0000].map(u32::to_le_bytes).concat()),
    );
    bytes
}

#[test]
fn a_file_of_covfie_is_read_whole_or_refused() {
    assert_eq!(read(gzip(covfie(true))), solid());
    let (single, expected) = (read(covfie(false)), solid());
    for (own, expected) in single.nodes().zip(expected.nodes()) {
        assert!(own.0 == expected.0 && (0..3).all(|k| (own.1[k] - expected.1[k]).abs() < 3e-7));
    }
    let bytes = covfie(false);
    (4..bytes.len()).step_by(7).for_each(|end| is_refused(&bytes[..end], "cut off"));
    let with = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    is_refused([&bytes[..], &[0]].concat(), "goes on after its end");
    is_refused(with(12, 2), "backend 0xAB020002");
    is_refused(with(23, 0x3f), "turned against the axes");
    is_refused(with(108, 44), "does not fit its lattice");
    is_refused(with(74, 200), "needs at least two nodes");
}

#[test]
fn wrong_units_and_a_missing_half_are_doubted() {
    let doubts = |units: &str, scale: f64| {
        let mut source = FieldSource::new(FieldSource::BUILT_IN);
        (source.units, source.scale) = (units.parse().unwrap(), scale);
        source.units.mm = source.units.mm.map(f64::recip);
        doubts_about_field(&source.read().unwrap().0, &builtin::tracker()).concat()
    };
    assert_eq!(doubts("mm", -1.0), "");
    for (units, scale, words) in [
        ("mm", 1e4, "like gauss"),
        ("mm", 3e-4, "native"),
        ("cm", 1.0, "centimetres"),
        ("m", 1.0, "like metres"),
    ] {
        assert!(doubts(units, scale).contains(words), "{}", doubts(units, scale));
    }
    let axes = [FieldAxis::new([0.0, 2e3], 2), FieldAxis::new([0.0, 4e3], 2)];
    let half = FieldMap::new(&axes, |_| [0.0, 2.0, 0.0]).unwrap();
    assert!(doubts_about_field(&half, &builtin::tracker())[0].contains("starts at z = 0"));
}
