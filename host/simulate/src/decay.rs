//! The two daughters of a parent that the gun has fired.

use std::f64::consts::PI;

use helixfit_model::decay::Decay;
use helixfit_model::event::Particle;
use helixfit_model::options::Species;
use nalgebra::Vector3;

use super::random::RandomStream;
use super::readout::recorded;
use super::{Settings, gun};

/// A parent's mass lies within this many widths of its peak.
const WIDTHS: f64 = 10.0;

/// A slower daughter would curl up within most trackers. In GeV.
const LEAST_PT: f64 = 0.3;

/// Settings that hardly ever give two daughters within the acceptance get the last of so many tries.
const MOST_TRIES: usize = 1000;

/// The range of the parent's pT in GeV that gives daughters like those of a collider's.
pub fn usual_pt(decay: Decay) -> [f64; 2] {
    match decay {
        Decay::Z => [1.0, 30.0],
        Decay::Jpsi => [5.0, 30.0],
        _ => [1.0, 5.0],
    }
}

/// A negative and a positive particle, both within the range of η.
pub fn fire(decay: Decay, settings: &Settings, random: &mut RandomStream) -> [Particle; 2] {
    let is_accepted = |Particle { momentum, .. }: &Particle| {
        let pt = momentum.xy().norm();
        settings.beam.is_some()
            || (pt >= LEAST_PT && momentum.z.abs() <= pt * libm::sinh(settings.eta))
    };
    let mut tries = std::iter::repeat_with(|| {
        daughters(decay, &gun::fire(settings, &decay.daughter().into(), random), random)
    });
    let accepted = tries.by_ref().take(MOST_TRIES).find(|pair| pair.iter().all(is_accepted));
    accepted.or_else(|| tries.next()).expect("the tries do not end")
}

/// The decay of a particle with the vertex and the momentum of `parent`, isotropic at rest.
fn daughters(decay: Decay, parent: &Particle, random: &mut RandomStream) -> [Particle; 2] {
    // The tangent of a uniform angle follows Breit and Wigner's distribution.
    let reach = libm::atan(2.0 * WIDTHS);
    let mass = decay.mass() + 0.5 * decay.width() * libm::tan(random.uniform(-reach, reach));
    let lifetimes = -libm::log(1.0 - random.uniform(0.0, 1.0));
    let beta_gamma = parent.momentum / mass;
    let vertex = parent.vertex + beta_gamma * decay.decay_length() * lifetimes;

    let (energy, own_mass) = (0.5 * mass, decay.daughter().mass());
    let (cos_theta, (sin, cos)) =
        (random.uniform(-1.0, 1.0), libm::sincos(random.uniform(-PI, PI)));
    let sin_theta = (1.0 - cos_theta * cos_theta).sqrt();
    let at_rest = (energy * energy - own_mass * own_mass).sqrt()
        * Vector3::new(sin_theta * cos, sin_theta * sin, cos_theta);
    let gamma = (1.0 + beta_gamma.norm_squared()).sqrt();
    let positive_pdg = if decay.daughter() == Species::Pion { 211 } else { -13 };
    [-1, 1].map(|charge| {
        let own = at_rest * f64::from(charge);
        let momentum = own + beta_gamma * (beta_gamma.dot(&own) / (gamma + 1.0) + energy);
        Particle {
            pdg: charge * positive_pdg,
            vertex: vertex.map(recorded),
            momentum: momentum.map(recorded),
            charge: charge.into(),
        }
    })
}
