//! Nearly identical tracks through an endcap, and how well they were fitted.

use helixfit_core::algebra::{Portable, Record};
use helixfit_core::batch::{GROUP, give, take};
use helixfit_core::field::TESLA;
use helixfit_core::filter::{Filter, Stable};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use crate::step::{BZ, Hit, State};

pub const PLANES: usize = 20;
pub const STATE: usize = State::<Portable>::WIDTH;
pub const HIT: usize = Hit::<Portable>::WIDTH;

/// x, y, φ, θ and q/p on plane 0, around which the tracks spread by `SPREAD`. That is their prior too.
const CENTRE: [f64; 5] = [100.0, 50.0, 0.5, 0.4, 0.2];
const SPREAD: [f64; 5] = [0.1, 0.1, 1e-3, 1e-3, 2e-3];
const RESOLUTION: f64 = 0.05;

/// One number of each track of a group.
pub type Column = [f32; GROUP];

pub struct Tracks {
    /// `[group][field of State]`
    pub seeds: Vec<Column>,
    /// `[group][plane][field of Hit]`
    pub hits: Vec<Column>,
    /// The true parameters on the last plane.
    truth: Vec<[f64; 5]>,
}

fn z_of(plane: usize) -> f64 {
    300.0 + 50.0 * plane as f64
}

/// The parameters `rise` further along z, by the helix as every book has it.
fn flown([x, y, phi, theta, qop]: [f64; 5], rise: f64) -> [f64; 5] {
    let rate = -qop * BZ * TESLA;
    let (turned, radius) = (phi + rate * rise / theta.cos(), theta.sin() / rate);
    let (dx, dy) = (turned.sin() - phi.sin(), phi.cos() - turned.cos());
    [x + radius * dx, y + radius * dy, turned, theta, qop]
}

impl Tracks {
    pub fn simulate(groups: usize) -> Self {
        let mut normal = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(0));
        let mut smeared = |x: f64, sigma: f64| x + sigma * normal.next().unwrap_or(0.0_f64);
        let blank = |columns| vec![[0.0; GROUP]; groups * columns];
        let mut tracks = Self { seeds: blank(STATE), hits: blank(PLANES * HIT), truth: Vec::new() };
        let seed = State {
            z: Portable::of(z_of(0)),
            parameters: CENTRE.map(Portable::of).into(),
            covariance: Stable::prior(&SPREAD.map(|sigma| Portable::of(sigma * sigma)).into()),
        };
        for (group, lane) in (0..groups * GROUP).map(|track| (track / GROUP, track % GROUP)) {
            give(&seed, |i, x| tracks.seeds[group * STATE + i][lane] = x.value() as f32);
            let start = std::array::from_fn(|k| smeared(CENTRE[k], SPREAD[k]));
            for plane in 0..PLANES {
                let [x, y, ..] = flown(start, z_of(plane + 1) - z_of(0));
                let hit = Hit {
                    z: Portable::of(z_of(plane + 1)),
                    position: [x, y].map(|x| Portable::of(smeared(x, RESOLUTION))),
                    variance: [Portable::of(RESOLUTION * RESOLUTION); 2],
                };
                let columns = &mut tracks.hits[(group * PLANES + plane) * HIT..];
                give(&hit, |i, x| columns[i][lane] = x.value() as f32);
            }
            tracks.truth.push(flown(start, z_of(PLANES) - z_of(0)));
        }
        tracks
    }

    pub fn steps(&self) -> usize {
        self.truth.len() * PLANES
    }

    /// The root mean square of each parameter's pull, given the last states.
    pub fn pulls(&self, fitted: &[Column]) -> [f64; 5] {
        let mut sums = [0.0; 5];
        for (track, truth) in self.truth.iter().enumerate() {
            let columns = &fitted[track / GROUP * STATE..];
            let state: State<_> = take(Portable::NEW, |i| columns[i][track % GROUP].into());
            let variances = Stable::matrix(&state.covariance).diagonal();
            for (k, sum) in sums.iter_mut().enumerate() {
                *sum += (state.parameters[k].value() - truth[k]).powi(2) / variances[k].value();
            }
        }
        sums.map(|sum| (sum / self.truth.len() as f64).sqrt())
    }
}
