//! The rows of a table as the columns that every study reads.

use std::collections::HashMap;

use helixfit_io::results::{Place, TableFit};
use helixfit_model::fit::{Status, Times};
use helixfit_model::fits::{Fits, triangle_position};
use helixfit_model::options::Options;
use helixfit_model::tracks::Tracks;
use helixfit_model::trajectory::{Frame, Helix, Magnet};
use nalgebra::{Vector5, Vector6};

use crate::truth::Truth;

/// The failure of a track that a table does not have.
pub(super) const ABSENT: &str = "absent";

/// `rows` as fits. The state that is compared stands in the place of the perigee. A row
/// that is not there has failed.
pub(super) fn fits(event: u64, rows: &[Option<&TableFit>]) -> Fits {
    let mut fits = Fits::default();
    fits.resize(rows.len());
    for (row, fit) in rows.iter().enumerate().filter_map(|(row, fit)| Some((row, (*fit)?))) {
        (fits.event[row], fits.id[row]) = (event, fit.id);
        if let Some(failure) = &fit.failure {
            let known = Status::ALL.iter().find(|status| status.name() == failure);
            fits.status[row] = known.copied().unwrap_or(Status::NotFinite);
            continue;
        }
        (fits.status[row], fits.outliers[row]) = (Status::Ok, fit.outliers);
        (fits.chi2[row], fits.ndf[row]) = fit.chi2.unwrap_or((f64::NAN, 0));
        fits.times[row] = fit.time.map(|time| {
            let covariance = Vector5::repeat(f64::NAN).push(time.variance);
            Box::new(Times::new(time.value, covariance, [time.value, time.variance]))
        });
        if let Some(state) = &fit.state {
            fits.perigee[row] = state.parameters;
            (0..5).for_each(|i| fits.covariance[row][triangle_position(i, i)] = state.variances[i]);
        }
    }
    fits
}

/// Marks the fits that are given on another surface than the `reference`'s as another route.
pub(super) fn mark_other_surfaces(
    fits: &mut Fits,
    rows: &[Option<&TableFit>],
    reference: &[&TableFit],
) {
    for (row, (own, reference)) in rows.iter().zip(reference).enumerate() {
        let surfaces = own.and_then(|own| own.surface).zip(reference.surface);
        fits.route[row] = surfaces.is_some_and(|(own, reference)| own != reference).into();
    }
}

/// For each of `fits`, its track in `event`, or a track without measurements if there is none.
pub(super) fn tracks(event: &Tracks, number: u64, fits: &[&TableFit]) -> Tracks {
    let rows: HashMap<_, _> = event.ids().iter().zip(0..).collect();
    let mut tracks = Tracks::new(event.detector());
    for fit in fits {
        match fit.particle.and_then(|id| rows.get(&id)).or(rows.get(&fit.id)) {
            Some(&row) => tracks.extend([event.get(row)]),
            None => _ = tracks.add(number, fit.id, []),
        }
    }
    tracks
}

/// The truth of `tracks`, where their `fits` are given.
pub(super) fn truth(tracks: &Tracks, fits: &[&TableFit], place: Place, options: &Options) -> Truth {
    let mut truth = Truth::of(tracks, options);
    let on_surface = |row: usize, charge: f64| -> Option<Vector6<f64>> {
        let surface = tracks.detector().surface(fits[row].surface?)?;
        let hit = tracks.get(row).measurements().find(|it| it.surface == surface.id)?.truth?;
        let (p, magnet) = (hit.momentum.norm(), Magnet::of(options));
        let helix =
            Helix { position: hit.position, direction: hit.momentum / p, qop: charge / p, magnet };
        Some(helix.bound(&Frame::from(surface)).push(f64::NAN))
    };
    for (row, known) in truth.rows.iter_mut().enumerate().filter(|_| place == Place::First) {
        if let Some((particle, parameters)) = known {
            *parameters = on_surface(row, particle.charge);
        }
    }
    truth
}
