//! The filter and its smoother against one large least-squares problem.

use helixfit::detector::{Detector, Surface};
use helixfit::event::Track;
use helixfit::fit::Solution;
use helixfit::nalgebra::{DMatrix, DVector, Matrix5, Vector3, Vector5};
use helixfit_model::trajectory::{Frame, Helix, Magnet};

use crate::stage::{Stage, allowance, cylinders, discs, distance, silicon, telescope};

on_every_backend!(
    the_fit_is_the_least_squares_fit,
    a_hardly_measured_direction_gets_the_least_squares_answer
);

/// The unknowns are the state on the first surface, and the changes of φ, θ and q/p in each material.
struct Dense<'a> {
    stage: &'a Stage,
    track: &'a Track,
}

impl Dense<'_> {
    /// Every residual in units of its σ: of the measurements, then of the changes in the material,
    /// whose σ's are taken along the track `about`.
    fn residuals(&self, x: &DVector<f64>, about: &DVector<f64>) -> DVector<f64> {
        let (mut residuals, _) = self.follow(x);
        let (_, sigmas) = self.follow(about);
        residuals.extend(x.iter().skip(5).zip(sigmas).map(|(kick, sigma)| kick / sigma));
        residuals.into()
    }

    fn follow(&self, x: &DVector<f64>) -> (Vec<f64>, Vec<f64>) {
        let (magnet, particle) =
            (Magnet::new(self.stage.options.field), self.stage.options.assumed());
        let surfaces: Vec<&Surface> = self
            .track
            .measurements
            .iter()
            .map(|m| self.stage.detector.surface(m.surface).unwrap())
            .collect();
        let (mut residuals, mut sigmas) = (Vec::new(), Vec::new());
        let mut state: Vector5<f64> = x.fixed_rows::<5>(0).into();
        for (k, measurement) in self.track.measurements.iter().enumerate() {
            let frame = Frame::from(surfaces[k]);
            for (i, coordinate) in measurement.coordinates.iter().enumerate() {
                let Some(coordinate) = coordinate else { continue };
                let mut measured = state;
                measured[i] = coordinate.value;
                residuals.push(frame.difference(&measured, &state)[i] / coordinate.variance.sqrt());
            }
            let Some(next) = surfaces.get(k + 1) else { break };
            if let Some(slab) = surfaces[k].material.slabs().first() {
                let effects = Helix::from_bound(&frame, &state, magnet)
                    .effects(&frame, slab, &particle)
                    .unwrap();
                let kick = x.fixed_rows::<3>(5 + sigmas.len());
                sigmas.extend([effects.theta0 / state[3].sin(), effects.theta0, effects.sigma_qop]);
                state = Vector5::new(
                    state[0],
                    state[1],
                    state[2] + kick[0],
                    state[3] + kick[1],
                    effects.qop + kick[2],
                );
            }
            let (helix, next) = (Helix::from_bound(&frame, &state, magnet), Frame::from(*next));
            let guess =
                (self.track.measurements[k + 1].truth.unwrap().position - helix.position).norm();
            state = helix.at(helix.path_to(&next, guess).unwrap()).bound(&next);
        }
        (residuals, sigmas)
    }

    /// Gauss-Newton from the truth, with finite differences. Returns the first state, its
    /// covariance and χ².
    fn solve(&self) -> (Vector5<f64>, Matrix5<f64>, f64) {
        let (first, charge) = (&self.track.measurements[0], self.track.truth.unwrap().charge);
        let (hit, surface) =
            (first.truth.unwrap(), self.stage.detector.surface(first.surface).unwrap());
        let (direction, qop) = (hit.momentum.normalize(), charge / hit.momentum.norm());
        let truth = Helix {
            position: hit.position,
            direction,
            qop,
            magnet: Magnet::new(self.stage.options.field),
        };
        let kicks = if surface.material.slabs().is_empty() {
            0
        } else {
            3 * (self.track.measurements.len() - 1)
        };
        let mut x = DVector::zeros(5 + kicks);
        x.fixed_rows_mut::<5>(0).copy_from(&truth.bound(&Frame::from(surface)));

        let mut covariance = DMatrix::zeros(0, 0);
        for _ in 0..6 {
            let derivative = |by: usize| {
                let mut step = DVector::zeros(x.len());
                step[by] = 1e-6;
                (self.residuals(&(&x + &step), &x) - self.residuals(&(&x - &step), &x)) / 2e-6
            };
            let design = DMatrix::from_columns(&(0..x.len()).map(derivative).collect::<Vec<_>>());
            let root = design.clone().qr().r().try_inverse().unwrap();
            covariance = &root * root.transpose();
            x -= &covariance * design.transpose() * self.residuals(&x, &x);
        }
        (
            x.fixed_rows::<5>(0).into(),
            covariance.fixed_view::<5, 5>(0, 0).into(),
            self.residuals(&x, &x).norm_squared(),
        )
    }
}

fn assert_dense(stage: &Stage, spec: &str) {
    let mut stage = stage.clone();
    stage.options.passes = 3;
    assert!(stage.tracks.len() >= 4);
    for (track, Solution { first, chi2, .. }) in stage.tracks.iter().zip(stage.solve(spec)) {
        let (state, covariance, least_chi2) = Dense { stage: &stage, track }.solve();
        let sigmas = covariance.diagonal().map(f64::sqrt);
        let shift = distance(&first.parameters, &state, &sigmas);
        let ratio = first.variances.map(f64::sqrt).component_div(&sigmas).add_scalar(-1.0).amax();
        // The filter leaves the energy loss out of its Jacobian, and a seed's prior is wide, not flat.
        let tolerance = 0.005 + allowance(spec);
        assert!(
            shift < tolerance && ratio < 0.005,
            "{spec}: {shift} σ away, with σ off by {ratio}"
        );
        assert!(
            (chi2 - least_chi2).abs() < 10.0 * tolerance,
            "{spec}: χ² {chi2}, not {least_chi2}"
        );
    }
}

fn the_fit_is_the_least_squares_fit(spec: &str) {
    let round = [cylinders(&[40.0, 90.0, 160.0, 250.0]), discs(&[900.0, 1100.0, 1400.0])].concat();
    for (surfaces, field) in [(telescope(), [0.3, -0.8, 1.1]), (round, [0.0, 0.0, 2.0])] {
        for surfaces in [silicon(0.3, surfaces.clone()), surfaces] {
            let detector = Detector::new(surfaces).unwrap();
            let stage = Stage::simulated(detector, 16, |settings| {
                (settings.pt, settings.field) = ([1.0, 20.0], field)
            });
            assert_dense(&stage, spec);
        }
    }
}

/// Strips that are all but parallel: 20 mrad of stereo angle is all that measures z.
fn a_hardly_measured_direction_gets_the_least_squares_answer(spec: &str) {
    let distances: Vec<f64> = (1..=10).map(|n| 100.0 * f64::from(n)).collect();
    let mut surfaces = crate::stage::planes(Vector3::x(), Vector3::y(), &distances);
    for (surface, angle) in surfaces.iter_mut().zip([0.02, -0.02].iter().cycle()) {
        surface.axes = helixfit::nalgebra::Rotation3::new(Vector3::x() * *angle) * surface.axes;
    }
    let mut stage = Stage::simulated(Detector::new(surfaces).unwrap(), 8, |settings| {
        (settings.pt, settings.eta, settings.resolution) = ([5.0, 20.0], 0.1, Some([0.02; 2]));
    });
    stage
        .tracks
        .iter_mut()
        .flat_map(|track| &mut track.measurements)
        .for_each(|m| m.coordinates[1] = None);
    assert_dense(&stage, spec);
}
