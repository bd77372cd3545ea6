//! `judge` on our own tables, on ACTS's and traccc's, and on those that must be mapped.

use serde_json::{Value, json};

use crate::command::Folder;
use crate::merge::assert_same;

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared");

/// A folder with `events/`, and their fits as `double.csv` and `float.csv`.
fn fitted(tracks: usize) -> Folder {
    let folder = Folder::with_events(&format!("--tracks {tracks} --pt 1:10"));
    folder.ok("fit events -b f64 -o double.csv");
    folder.ok("fit events -b cpu-f32 -o float.csv");
    folder
}

/// Writes `float.csv` again as `name`, with its rows changed.
fn edit(folder: &Folder, name: &str, change: impl Fn(&mut Vec<String>)) {
    let mut lines: Vec<_> = folder.text("float.csv").lines().map(String::from).collect();
    let header = lines.remove(0);
    change(&mut lines);
    folder.write(name, &format!("{header}\n{}\n", lines.join("\n")));
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, words: &str) {
    let ended = folder.run(&format!("judge {arguments}"));
    assert!(ended.status == 2 && ended.err.contains(words), "{arguments}: {}", ended.err);
}

#[test]
fn tables_in_any_order_get_the_figures_of_compare() {
    let folder = fitted(1200);
    edit(&folder, "shuffled.csv", |rows| {
        rows.sort_by_key(|row| row.chars().rev().collect::<String>())
    });
    let compared = folder.document("compare events -b cpu-f32");
    let judged =
        folder.document("judge double.csv shuffled.csv --events events --check --html page.html");

    let (own, other) = (&judged["backends"][0], &compared["backends"][0]);
    assert_eq!(
        [&own["spec"], &own["reference"], &own["verdict"]],
        ["shuffled.csv", "double.csv", "pass"]
    );
    for field in
        ["fitted", "shift", "pull", "by_pt", "by_eta", "by_charge", "momentum_scale", "efficiency"]
    {
        assert_same(&other[field], &own[field], field);
    }
    assert!(
        folder
            .text("page.html")
            .contains("<h1>shuffled.csv stays within 0.1 σ of double.csv.</h1>")
    );
    assert!(folder.document("judge double.csv float.csv")["backends"][0]["pull"].is_null());

    let first = folder.document("judge double.csv float.csv --at first --events events");
    let width = first["backends"][0]["pull"]["loc0"]["width"].as_f64().unwrap();
    assert!(first["compared_at"] == "first" && (width - 1.0).abs() < 0.1, "{width}");
}

#[test]
fn a_pass_for_want_of_tracks_is_not_called_a_match() {
    let folder = fitted(150);
    edit(&folder, "moved.csv", |rows| {
        let mut cells: Vec<_> = rows[0].split(',').map(String::from).collect();
        let [loc0, variance] = [7, 12].map(|column| cells[column].parse::<f64>().unwrap());
        cells[7] = (loc0 + 0.5 * variance.sqrt()).to_string();
        rows[0] = cells.join(",");
    });
    let document = folder.document("judge double.csv moved.csv --check");
    let conclusion = document["conclusion"].as_str().unwrap();
    let expected = "moved.csv passes at a tolerance of 0.1 σ. moved.csv: it shifts by 0.50 σ in one \
                    bin of pT, and passes only because too few tracks show that shift.";
    assert!(conclusion.starts_with(expected), "{conclusion}");
}

#[test]
fn shards_of_tables_merge_into_the_whole() {
    let folder = fitted(2100);
    let whole = folder.document("judge double.csv float.csv");
    (0..2).for_each(|i| {
        drop(folder.ok(&format!("judge double.csv float.csv --shard {i}/2 --json {i}.json")))
    });
    assert_same(&whole, &folder.document("merge 1.json 0.json"), "");
}

#[test]
fn tracks_on_one_side_only_are_counted_and_those_left_out_are_lost() {
    let folder = fitted(200);
    edit(&folder, "other.csv", |rows| {
        rows.drain(..3);
        rows.push(rows[0].replacen('0', "7", 1));
    });
    let row = &folder.document("judge double.csv other.csv")["backends"][0];
    let counts = ["matched", "only_in_reference", "only_here"].map(|name| &row["matching"][name]);
    assert_eq!(counts, [197, 3, 1]);
    assert_eq!(row["reason"], "3 tracks are lost");
    folder.ok("judge double.csv other.csv --common --check");
}

#[test]
fn a_mapped_table_needs_no_errors_and_other_units_are_named() {
    let folder = fitted(200);
    let rows = folder.rows("float.csv").into_iter().map(|row| {
        let number = |name: &str| row[name].parse::<f64>().unwrap();
        let (dxy, dz, curvature) =
            (number("loc0") / 10.0, number("loc1") / 10.0, number("qop") / 1e3);
        format!("{};{dxy};{dz};{};{};{curvature}\n", row["particle_id"], row["phi"], row["theta"])
    });
    folder.write("mine.csv", &format!("trk;dxy;dz;phi;theta;k\n{}", rows.collect::<String>()));

    folder.ok("judge double.csv mine.csv --columns id=trk,d0=dxy*10,z0=dz*10 --columns 2:qop=k*1000 --check");
    let ended =
        folder.run("judge double.csv mine.csv --columns id=trk,d0=dxy,z0=dz*-10,qop=k --check");
    assert_eq!(ended.status, 1);
    for words in ["mm and cm", "loc1 has the opposite sign", "MeV and GeV"] {
        assert!(ended.err.contains(words), "{words}: {}", ended.err);
    }
    assert_refused(
        &folder,
        "mine.csv double.csv --columns id=trk,d0=dxy,z0=dz,qop=k",
        "the reference needs an error",
    );
    assert_refused(
        &folder,
        "double.csv float.csv --columns d0=dxy",
        "no table that it is meant for",
    );
    assert_refused(&folder, "double.csv mine.csv --columns id=trk", "five parameters");
    assert_refused(&folder, "double.csv mine.csv --columns 3:id=trk,", "QUANTITY=COLUMN");
}

#[test]
fn bad_tables_are_refused_with_their_line_and_none_is_replaced() {
    let folder = fitted(20);
    edit(&folder, "doubled.csv", |rows| rows.push(rows[4].clone()));
    edit(&folder, "cut.csv", |rows| rows[19].truncate(50));
    assert_refused(&folder, "double.csv doubled.csv", "line 22: a second track of event 0");
    assert_refused(&folder, "double.csv cut.csv", "line 21");
    assert_refused(&folder, "double.csv events", "there are no fits here");
    assert_refused(&folder, "double.csv float.csv --json float.csv", "would replace the input");
}

#[test]
fn a_result_that_is_not_a_number_is_a_lost_track() {
    let folder = fitted(200);
    let phi = folder.rows("float.csv")[5]["phi"].clone();
    edit(&folder, "nan.csv", |rows| rows[5] = rows[5].replacen(&phi, "nan", 1));
    let row = &folder.document("judge double.csv nan.csv")["backends"][0];
    assert_eq!(
        (&row["failures"], &row["reason"]),
        (&json!({ "not_finite": 1 }), &json!("a track is lost"))
    );
}

/// Writes one event of one `stage` in ACTS's layout. Each track is its id, its particle and its d0,
/// and has measurements that follow from its particle.
fn write_acts(folder: &Folder, stage: &str, tracks: &[(u32, u32, f64)]) {
    let mut parameters =
        "trackId,d0,z0,phi,theta,qop,var_d0,var_z0,var_phi,var_theta,var_qop\n".to_owned();
    let mut summary = "track_id,particleId,nOutliers,chi2,ndf,Measurements_ID\n".to_owned();
    for (id, particle, d0) in tracks {
        parameters += &format!("{id},{d0},1,0.5,1,0.1,4,1,1,1,1\n");
        summary +=
            &format!("{id},vp={particle}|vs=0|p=1|g=0|sp=0,0,3,8,\"[{particle},9{particle},]\"\n");
    }
    folder.write(&format!("event000000003-track_parameters_{stage}.csv"), &parameters);
    folder.write(&format!("event000000003-tracks_{stage}.csv"), &summary);
}

#[test]
fn stages_of_acts_are_matched_by_their_measurements_or_their_particles() {
    let folder = Folder::new();
    write_acts(&folder, "kf", &[(0, 1, 10.0), (1, 2, 20.0), (2, 3, 30.0)]);
    write_acts(&folder, "ambi", &[(0, 2, 21.0), (1, 1, 11.0)]);
    write_acts(&folder, "ckf", &[(0, 2, 21.0), (1, 1, 11.0), (2, 1, 11.0)]);
    folder.write(
        "ours.csv",
        "event,particle_id,loc0,loc1,phi,theta,qop\n3,3-0-1-0-0,31,1,0.5,1,0.1\n",
    );

    let document = folder.document("judge track_parameters_kf.csv . ours.csv");
    for (row, (key, matched)) in
        document["backends"].as_array().unwrap().iter().zip([("measurements", 2), ("particle", 1)])
    {
        assert_eq!(
            (&row["matching"]["by"], &row["matching"]["matched"]),
            (&json!([key]), &json!(matched))
        );
        assert_eq!(row["shift"]["loc0"]["mean"], 0.5);
    }
    assert_eq!(document["references"][0]["chi2_per_ndf"], 1.0);
    assert_refused(
        &folder,
        "track_parameters_kf.csv event000000003-tracks_ckf.csv",
        "has the same measurements",
    );
    folder.ok("judge track_parameters_ckf.csv track_parameters_ckf.csv");
}

fn p99(row: &Value, parameter: &str) -> f64 {
    row["shift"][parameter]["p99"].as_f64().unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_results_of_acts_and_traccc_are_read_as_they_were_written() {
    let folder = Folder::new();
    let stock = format!("{SHARED}/in-the-wild/acts-stock-results");
    let events =
        format!("--events {stock} --detector {SHARED}/acts/generic/detector.json.gz --bz 2");
    let document =
        folder.document(&format!("judge {stock}/track_parameters_kf.csv {stock} {events}"));
    let row = &document["backends"][0];
    assert_eq!(row["matching"]["matched"], 45);
    assert!(
        (row["shift"]["qop"]["median"].as_f64().unwrap() - 0.009).abs() < 0.002,
        "{}",
        row["shift"]
    );
    assert!((row["pull"]["qop"]["width"].as_f64().unwrap() - 1.0).abs() < 0.3);

    let telescope = format!("{SHARED}/acts/telescope");
    folder.ok(&format!("fit {telescope} --bz 1 --seeds {telescope}/acts-seeds.csv -o acts.csv"));
    let document = folder.document(&format!("judge {telescope}/acts-fit.csv acts.csv --check"));
    assert!(document["tracks"] == 600 && p99(&document["backends"][0], "qop") < 1e-3);

    let toy = format!("{SHARED}/traccc/toy");
    // traccc propagates again on its way back, so it too ends linearised about a fitted track.
    folder.ok(&format!(
        "fit {toy} --bz 2 --seeds {toy}/traccc-seeds.csv --inflate 1000 --passes 2 -o traccc.csv"
    ));
    let document =
        folder.document(&format!("judge {toy}/traccc-fit.csv traccc.csv --events {toy} --bz 2"));
    assert_eq!(
        (&document["compared_at"], &document["references"][0]["fitted"]),
        (&json!("first"), &json!(962))
    );
    assert!(p99(&document["backends"][0], "loc0") < 0.5);
    assert!(
        (document["references"][0]["pull"]["loc0"]["width"].as_f64().unwrap() - 1.02).abs() < 0.02
    );
}
