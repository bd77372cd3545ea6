//! Random numbers that are the same on every machine. Each track has its own.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use helixfit_model::event::TrackId;

/// Keeps apart the random numbers that one track draws for different ends.
#[derive(Clone, Copy)]
pub enum Purpose {
    Flight,
    Seed,
    Time,
}

pub struct RandomStream {
    generator: ChaCha8Rng,
    spare_normal: Option<f64>,
}

impl RandomStream {
    pub fn new(seed: u64, event: u64, track: TrackId, purpose: Purpose) -> Self {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let [stream, rest, last] = match track {
            TrackId::Number(number) => [number, 0, pair(0, purpose as u32)],
            TrackId::Barcode([a, b, c, d, e]) => [pair(a, b), pair(c, d), pair(e, purpose as u32)],
            _ => unreachable!("every kind of id of the model is listed here"),
        };
        let mut key = [0; 32];
        key.copy_from_slice([seed, event, rest, last].map(u64::to_le_bytes).as_flattened());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(stream);
        Self { generator, spare_normal: None }
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.generator.random::<f64>()
    }

    /// From the gamma distribution of this `shape` and of scale 1, by Marsaglia and Tsang's method.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        // It draws for the next greater shape, and a power of a uniform number takes that down.
        let d = shape + 2.0 / 3.0;
        loop {
            let x = self.normal();
            let root = 1.0 + x / (9.0 * d).sqrt();
            let (v, u) = (root * root * root, self.uniform(0.0, 1.0));
            if v > 0.0 && libm::log(u) < 0.5 * x * x + d * (1.0 - v + libm::log(v)) {
                return d * v * libm::pow(self.uniform(0.0, 1.0), shape.recip());
            }
        }
    }

    /// Of mean 0 and width 1, by Marsaglia's polar method. `rand_distr` may take its logarithm from
    /// the platform, and with it the last bit.
    pub fn normal(&mut self) -> f64 {
        if let Some(spare) = self.spare_normal.take() {
            return spare;
        }
        loop {
            let (x, y) = (self.uniform(-1.0, 1.0), self.uniform(-1.0, 1.0));
            let radius2 = x * x + y * y;
            if 0.0 < radius2 && radius2 < 1.0 {
                let scale = (-2.0 * libm::log(radius2) / radius2).sqrt();
                self.spare_normal = Some(y * scale);
                return x * scale;
            }
        }
    }
}
