//! ACTS's own results beside its events: the tracks of each stage, and their parameters.

use helixfit::event::{SeedSurface, TrackId};
use helixfit::io::TracksFrom;
use nalgebra::{Vector3, Vector5};

use crate::folder::*;

const AMBI: &str = "event000000003-tracks_ambi.csv";
const KF: &str = "event000000003-tracks_kf.csv";
const PARAMETERS: &str = "event000000003-track_parameters_ambi.csv";

fn parameters(d0: f64) -> String {
    format!(
        "trackId,d0,z0,phi,theta,qop,var_d0,var_z0,var_phi,var_theta,var_qop,cov_d0z0\n\
         1,{d0},2,0.3,1.4,0.5,6,7,8,9,10,-99\n"
    )
}

/// `ckf` has the tracks 5 and 8, `ambi` the track 1, and `kf` the track 2.
fn with_stages(source: Option<TracksFrom>) -> Folder {
    let one = |id| format!("track_id,nOutliers,Measurements_ID\n{id},0,\"[0,2,3,]\"\n");
    let mut folder = Folder::acts().with(AMBI, one(1)).with(KF, one(2));
    folder.source.tracks_from = source;
    folder
}

fn ids(folder: &Folder) -> Vec<String> {
    folder.event().tracks.iter().map(|track| track.id.to_string()).collect()
}

#[test]
fn each_stage_can_be_named_and_the_first_that_is_there_is_the_default() {
    assert_eq!(ids(&with_stages(Some(TracksFrom::Ambi))), ["1"]);
    assert_eq!(ids(&with_stages(Some(TracksFrom::Kf))), ["2"]);
    assert_eq!(with_stages(Some(TracksFrom::Ckf)).notes(), "");
    with_stages(Some(TracksFrom::Kf)).without(KF).is_refused(&[KF, "missing"]);

    let found = with_stages(Some(TracksFrom::Found));
    assert_eq!(ids(&found), ["5", "8"]);
    assert!(found.notes().contains("tracks_ambi.csv has no duplicates"));
    let found = found.without(FOUND);
    assert_eq!((ids(&found), found.notes()), (vec!["1".into()], String::new()));
    assert_eq!(ids(&found.without(AMBI)), ["2"]);
}

#[test]
fn outliers_among_the_measurements_get_a_note() {
    let folder = with_stages(Some(TracksFrom::Ambi)).replacing(AMBI, "1,0,", "1,1,");
    assert!(folder.notes().contains("Measurements_ID includes outliers"));
}

#[test]
fn the_parameters_of_each_event_seed_the_tracks_of_their_own_stage() {
    let mut folder = [MEASUREMENTS, HITS, MAP, PARTICLES, FOUND, AMBI, KF]
        .into_iter()
        .fold(with_stages(None), |folder, name| {
            let text = folder.text(name);
            folder.with(&name.replace("003", "004"), text)
        })
        .with(PARAMETERS, parameters(0.25))
        .with(&PARAMETERS.replace("003", "004"), parameters(0.75));
    folder.source.seeds = Some(folder.path(PARAMETERS));
    let (dataset, events) = folder.read().unwrap();
    assert_eq!((dataset.tracks_from(), events.len()), (TracksFrom::Ambi, 2));
    for (event, d0) in events.iter().zip([0.25, 0.75]) {
        let (id, seed) = (event.tracks[0].id, event.tracks[0].seed.unwrap());
        assert_eq!(
            (id, seed.surface),
            (TrackId::Number(1), SeedSurface::Perigee(Vector3::zeros()))
        );
        assert_eq!(seed.parameters, Vector5::new(d0, 2.0, 0.3, 1.4, 0.5));
        assert_eq!(seed.variances, Vector5::new(6.0, 7.0, 8.0, 9.0, 10.0));
    }
    for other in [TracksFrom::Ckf, TracksFrom::Truth] {
        folder.source.tracks_from = Some(other);
        folder.is_refused(&[PARAMETERS, "tracks_ambi.csv"]);
    }
}

#[test]
fn parameters_under_another_name_serve_the_found_tracks_of_a_single_event() {
    let folder = |source| with_stages(Some(source)).with("seeds.csv", parameters(0.25));
    assert_eq!(folder(TracksFrom::Ambi).event().tracks[0].seed.unwrap().parameters[0], 0.25);
    folder(TracksFrom::Truth).is_refused(&["seeds.csv", "name no particle"]);
}
