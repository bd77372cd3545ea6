//! How the tables of an event become tracks.

use helixfit::event::{Coordinate, SeedSurface, Track, TrackId};
use helixfit::io::{Census, TracksFrom};
use nalgebra::{Vector3, Vector5};

use crate::folder::*;

fn ids(track: &Track) -> Vec<u64> {
    track.measurements.iter().map(|measurement| measurement.id).collect()
}

#[test]
fn two_particles_share_a_merged_measurement_and_keep_their_own_hits() {
    let tracks = Folder::acts().event().tracks;
    assert_eq!(tracks.iter().map(ids).collect::<Vec<_>>(), [[0, 2, 3], [0, 1, 4]]);
    let true_y = |track: &Track| track.measurements[0].truth.unwrap().position.y;
    assert_eq!([true_y(&tracks[0]), true_y(&tracks[1])], [1.0, 1.01]);
    assert_eq!(tracks[1].id, TrackId::Barcode([1, 0, 2, 0, 0]));
    assert_eq!(tracks[1].truth.unwrap().momentum, Vector3::new(10.0, -0.1, 0.5));
}

#[test]
fn noise_missed_particles_and_missing_seeds_are_counted() {
    let census = Folder::acts().event().census;
    assert_eq!([census.events, census.empty_events, census.measurements], [1, 0, 6]);
    let Census { noise_measurements, particles_without_hits, tracks_without_seed, .. } = census;
    assert_eq!([noise_measurements, particles_without_hits, tracks_without_seed], [1, 1, 1]);
}

#[test]
fn ids_above_2_to_the_53_are_exact() {
    let surface = Folder::acts().event().tracks[0].measurements[1].surface;
    assert_eq!(surface.to_string(), SECOND_PLANE);
}

#[test]
fn the_unused_coordinate_of_a_strip_may_hold_anything() {
    let tracks = Folder::acts()
        .replacing(MEASUREMENTS, "2.99,0,0.0001,0", "2.99,,0.0001,n/a")
        .event()
        .tracks;
    let measured = |value, variance| Some(Coordinate { value, variance });
    assert_eq!(tracks[0].measurements[2].coordinates, [measured(2.99, 1e-4), None]);
    assert_eq!(tracks[1].measurements[2].coordinates, [None, measured(15.48, 4e-4)]);
}

#[test]
fn local_key_is_a_raw_byte_or_a_number_and_time_gets_a_note() {
    let clean = Folder::acts().event();
    for (key, timed) in [("\x06", false), ("6.0", false), ("F", true), ("70", true)] {
        let event = Folder::acts().replacing(MEASUREMENTS, ",6,", &format!(",{key},")).event();
        assert_eq!(event.tracks, clean.tracks);
        assert_eq!(event.notes.iter().any(|note| note.contains("time")), timed);
    }
}

#[test]
fn nan_in_a_hit_and_a_negative_seed_variance_are_left_to_the_fit() {
    let folder = Folder::acts().replacing(MEASUREMENTS, "2.02", "nan").replacing(
        "seeds.csv",
        "0.0003",
        "-1",
    );
    let track = &folder.event().tracks[0];
    assert!(track.measurements[1].coordinates[0].unwrap().value.is_nan());
    assert_eq!(track.seed.unwrap().variances[2], -1.0);
}

#[test]
fn events_may_be_empty_and_their_numbers_may_have_gaps() {
    let folder =
        [MEASUREMENTS, HITS, MAP, PARTICLES].into_iter().fold(Folder::acts(), |folder, name| {
            let header = folder.text(name).lines().next().unwrap().to_owned();
            folder.with(&name.replace("003", "010"), header)
        });
    let (dataset, events) = folder.read().unwrap();
    assert_eq!(dataset.event_numbers(), [3, 10]);
    assert_eq!((events[1].tracks.len(), events[1].census.empty_events), (0, 1));
}

#[test]
fn found_tracks_take_the_truth_and_seed_of_their_majority_particle() {
    let by_truth = Folder::acts().event().tracks;
    let found = Folder::acts().found().event().tracks;
    assert_eq!((found[0].id, ids(&found[0])), (TrackId::Number(5), vec![2, 3, 1]));
    assert_eq!((found[0].truth, found[0].seed), (by_truth[0].truth, by_truth[0].seed));
    assert_eq!(found[0].measurements[2].truth, None, "that hit is another particle's");
    assert!(found[1].measurements.iter().eq(by_truth[1].measurements.iter().rev()));
}

#[test]
fn hits_are_ordered_by_their_index_or_else_their_time_if_no_two_are_alike() {
    // The first particle's hits are on rows 0, 3 and 4, and give the measurements 0, 2 and 3.
    let first_track = |[a, b, c]: [&str; 3]| {
        let cells = ["index,tt", a, "0,0", "0,0", b, c, "0,0"];
        let add = |text: &str| -> String {
            text.lines().zip(cells).map(|(line, cells)| format!("{line},{cells}\n")).collect()
        };
        let track = Folder::acts().edited(HITS, add).event().tracks.remove(0);
        (track.ordered, ids(&track))
    };
    assert_eq!(first_track(["7,1", "0,2", "3,3"]), (true, vec![2, 3, 0]));
    for no_index in [["0,9", "0,8", "0,7"], ["-1,9", "0,8", "1,7"], [",9", "1,8", "2,7"]] {
        assert_eq!(first_track(no_index), (true, vec![3, 2, 0]));
    }
    assert_eq!(first_track(["1,5", "1,5", "0,0"]), (false, vec![0, 2, 3]));
    assert!(!Folder::acts().event().tracks[0].ordered);
}

#[test]
fn a_found_tracks_list_gives_an_order_and_the_rows_of_a_proto_track_do_not() {
    let listed = Folder::acts().found().replacing(FOUND, "4,1,0,", "4,1,4,0,").event().tracks;
    assert_eq!((listed[1].ordered, ids(&listed[1])), (true, vec![4, 1, 0]));
    let proto = Folder::of("detray").event().tracks;
    assert_eq!((proto[0].ordered, ids(&proto[0])), (false, vec![0, 1, 2]));
}

#[test]
fn found_tracks_are_the_default_without_truth() {
    let (dataset, events) = Folder::acts().without(HITS).without(MAP).read().unwrap();
    assert_eq!(dataset.tracks_from(), TracksFrom::Found);
    assert_eq!(events[0].tracks.iter().map(|track| track.truth).collect::<Vec<_>>(), [None, None]);
    assert_eq!(events[0].census.noise_measurements, 1);
}

#[test]
fn without_true_hits_all_else_is_the_same() {
    for mut folder in [Folder::acts(), Folder::acts().found()] {
        let mut expected = folder.event();
        let measurements = expected.tracks.iter_mut().flat_map(|track| &mut track.measurements);
        assert!(measurements.filter_map(|measurement| measurement.truth.take()).count() > 0);
        folder.source.true_hits = false;
        assert_eq!(folder.event(), expected);
    }
}

#[test]
fn an_acts_seed_is_on_the_perigee_through_its_vertex() {
    let seed = Folder::acts().event().tracks[0].seed.unwrap();
    assert_eq!(seed.surface, SeedSurface::Perigee(Vector3::new(0.0, 0.0, 0.5)));
    assert_eq!(seed.parameters, Vector5::new(0.02, -0.03, 0.01, 1.57, -0.4));
    assert_eq!(seed.variances, Vector5::new(1.0, 2.0, 3e-4, 4e-4, 0.01));
}

#[test]
fn our_own_fits_serve_as_seeds_where_they_succeeded() {
    let fits = "event,particle_id,status,loc0,loc1,phi,theta,qop,cov_loc0_loc0,cov_loc0_loc1,\
                cov_loc1_loc1,cov_phi_phi,cov_theta_theta,cov_qop_qop,first_geometry_id\n\
                3,1-0-1-0-0,stopped,,,,,,,,,,,,\n\
                3,1-0-2-0-0,ok,1,2,3,0.4,5,6,-99,7,8,9,10,1\n";
    let tracks = Folder::acts().with("seeds.csv", fits).event().tracks;
    assert_eq!(tracks[0].seed, None);
    let seed = tracks[1].seed.unwrap();
    assert_eq!(seed.surface, SeedSurface::Perigee(Vector3::zeros()));
    assert_eq!(seed.variances, Vector5::new(6.0, 7.0, 8.0, 9.0, 10.0));
}

#[test]
fn format_1_of_the_conditions_is_read_and_a_later_one_refused() {
    assert_eq!(Folder::acts().read().unwrap().0.recorded().unwrap().field, [0.0, 0.0, 1.5]);
    Folder::acts().with("conditions.json", r#"{"format": 3}"#).is_refused(&["format 3"]);
}
