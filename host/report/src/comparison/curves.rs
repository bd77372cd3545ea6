//! The points of every plot. The page draws them and the JSON lists them, so the two cannot differ.

use helixfit_model::fit::Times;
use helixfit_study::compare::{Comparison, Efficiency, HitResiduals, Layer, Row};
use helixfit_study::shifts::PtBin;
use helixfit_study::statistics::{Distribution, Gaussian, Moments, Sketch};

/// The unit of each parameter's residual, and how many of it make one of ours.
pub const RESIDUAL_UNITS: [(&str, f64); 6] =
    [("µm", 1e3), ("µm", 1e3), ("mrad", 1e3), ("mrad", 1e3), ("%", 1e2), ("ps", Times::PS_PER_MM)];

/// The bins of a histogram.
pub const BINS: u32 = 20;

/// Pulls beyond this are tails.
pub const PULL_REACH: f64 = 5.0;

/// The share of a Gaussian that lies within one σ.
pub const ONE_SIGMA: f64 = 0.683;

/// A bin with fewer entries than this has no point.
const FEWEST: u64 = 10;

/// A value with its error bar.
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub bar: [f64; 2],
}

impl Point {
    pub fn new(x: f64, y: f64, error: f64) -> Self {
        Self { x, y, bar: [y - error, y + error] }
    }

    /// A count with Poisson's error.
    fn count(x: f64, count: f64) -> Self {
        Self::new(x, count, count.sqrt())
    }

    /// A quantile of `sizes` times a `unit`, with its 68% interval.
    fn quantile<const BITS: u32>(
        x: f64,
        sizes: &Sketch<BITS>,
        fraction: f64,
        unit: f64,
    ) -> Option<Self> {
        let (y, bar) = (sizes.quantile(fraction)?, sizes.interval(fraction)?);
        (sizes.count() >= FEWEST).then(|| Self { x, y: y * unit, bar: bar.map(|y| y * unit) })
    }

    fn mean(x: f64, values: &Moments) -> Option<Self> {
        Some(Self::new(x, values.mean()?, values.error_of_mean()?))
            .filter(|_| values.count() >= FEWEST)
    }

    fn efficiency(x: f64, counts: &Efficiency) -> Option<Self> {
        (counts.tracks >= FEWEST).then(|| Self { x, y: counts.value(), bar: counts.interval() })
    }
}

/// The curves of one row.
#[derive(Clone, Copy)]
pub struct Curves<'a> {
    pub comparison: &'a Comparison,
    pub row: &'a Row,
}

/// One of them for one parameter.
pub type Curve = for<'a> fn(Curves<'a>, usize) -> Vec<Point>;

/// What is plotted of the hits of a layer.
pub type OfHits = fn(f64, &HitResiduals) -> Option<Point>;

/// The size that 68% of their residuals stay within, in µm.
pub const HIT_SIZE: OfHits = |x, hits| Point::quantile(x, &hits.size, ONE_SIGMA, 1e3);
/// The 99th percentile of their shifts.
pub const HIT_SHIFT: OfHits = |x, hits| Point::quantile(x, &hits.shift, 0.99, 1.0);
/// The width of their pulls within 5.
pub const HIT_PULL_WIDTH: OfHits = |x, hits| {
    let (width, count) = (hits.pulls.core.width()?, hits.pulls.core.count() as f64);
    Some(Point::new(x, width, width / (2.0 * count).sqrt()))
};
/// The number of pulls beyond.
pub const HIT_PULL_TAILS: OfHits = |x, hits| Some(Point::count(x, hits.pulls.tails as f64));

/// The range of pT that the plots cover, in GeV.
pub fn pt_range(comparison: &Comparison) -> [f64; 2] {
    comparison.floor.shifts.pt_range.unwrap_or([1.0; 2]).map(|pt| pt.clamp(0.01, 1e5))
}

/// A quantile of the largest shift against the number of bits, in one formulation.
pub fn shift_by_bits(comparison: &Comparison, reference: usize, fraction: f64) -> Vec<Point> {
    let own = comparison.sweep.iter().filter(|point| point.reference == reference);
    let points = own.filter_map(|at| Point::quantile(at.bits.into(), &at.shift, fraction, 1.0));
    points.filter(|point| point.y < 1e4).collect()
}

/// `values` between two ends, which are in a unit of which `factor` make 1.
fn histogram(values: &Distribution, [low, high]: [f64; 2], factor: f64) -> Vec<Point> {
    let edge = |bin: f64| low + (high - low) * bin / f64::from(BINS);
    let count = |bin: f64| values.count_between(edge(bin) / factor, edge(bin + 1.0) / factor);
    let bins = (0..BINS).map(f64::from).filter(|_| values.count() > 0);
    bins.map(|bin| Point::count(edge(bin + 0.5), count(bin))).collect()
}

impl Curves<'_> {
    /// The middle of the part of `bin` that the sample covers.
    fn centre(self, bin: PtBin) -> f64 {
        let [least, most] = pt_range(self.comparison);
        bin.edges().map(|edge| edge.max(least).min(most)).iter().product::<f64>().sqrt()
    }

    pub fn shift_by_pt(self, i: usize) -> Vec<Point> {
        let bins = self.row.shifts.by_pt.iter();
        bins.filter_map(|(&bin, it)| Point::quantile(self.centre(bin), &it.size[i], 0.99, 1.0))
            .collect()
    }

    pub fn shift_by_eta(self, i: usize) -> Vec<Point> {
        let bins = self.row.shifts.by_eta();
        bins.filter_map(|(bin, it)| Point::quantile(bin.centre(), &it.size[i], 0.99, 1.0)).collect()
    }

    /// The sizes of the shifts in half decades, over the range that has any from 1e-16 to 1e4 σ.
    pub fn shift_histogram(self, i: usize) -> Vec<Point> {
        let mut counts = [0.0; 40];
        let bins = self.row.shifts.by_pt.values().flat_map(|spread| spread.size[i].bins());
        for (size, count) in bins.filter(|&(size, _)| size >= 1e-16) {
            counts[((2.0 * size.log10() + 32.0) as usize).min(39)] += count as f64;
        }
        let point = |(bin, &count): (i32, _)| {
            Point::count(10_f64.powf(0.5 * f64::from(bin) - 15.75), count)
        };
        let mut points: Vec<_> =
            (0..).zip(&counts).map(point).skip_while(|point| point.y == 0.0).collect();
        while points.pop_if(|point| point.y == 0.0).is_some() {}
        points
    }

    pub fn mean_by_eta(self, i: usize) -> Vec<Point> {
        self.row
            .shifts
            .by_eta()
            .filter_map(|(bin, it)| Point::mean(bin.centre(), &it.signed[i]))
            .collect()
    }

    pub fn mean_by_phi(self, i: usize) -> Vec<Point> {
        self.row
            .shifts
            .by_phi()
            .filter_map(|(bin, it)| Point::mean(bin.centre(), &it.signed[i]))
            .collect()
    }

    pub fn mean_by_charge(self, i: usize) -> Vec<Point> {
        self.row
            .shifts
            .by_charge()
            .filter_map(|(q, it)| Point::mean(q.into(), &it.signed[i]))
            .collect()
    }

    pub fn pull_histogram(self, i: usize) -> Vec<Point> {
        histogram(&self.row.details.accuracy.pulls[i], [-PULL_REACH, PULL_REACH], 1.0)
    }

    /// The Gaussian of the pulls within 5, as the tables have it, and the number beyond.
    pub fn pull_core(self, i: usize) -> Option<(Gaussian, u64)> {
        let (core, tails) = (self.row.quality.pulls[i].core, self.row.quality.pulls[i].tails);
        let width = core.width().filter(|&width| width > 0.0)?;
        Some((Gaussian { mean: core.mean()?, width, area: core.count() as f64 }, tails))
    }

    /// The Gaussian that fits the core of the residuals, in their unit, and the number beyond 5 σ.
    pub fn residual_core(self, i: usize) -> Option<(Gaussian, u64)> {
        let (values, unit) = (&self.row.details.accuracy.residuals[i], RESIDUAL_UNITS[i].1);
        let Gaussian { mean, width, area } = values.gaussian()?;
        let within = values.count_between(mean - PULL_REACH * width, mean + PULL_REACH * width);
        let tails = values.count().saturating_sub(within.round() as u64);
        Some((Gaussian { mean: mean * unit, width: width * unit, area }, tails))
    }

    /// A round number near 5 σ of the reference's residuals.
    pub fn residual_reach(self, i: usize) -> Option<f64> {
        let (core, _) = Self { row: &self.comparison.references[0], ..self }.residual_core(i)?;
        let reach = PULL_REACH * core.width + core.mean.abs();
        let decade = 10_f64.powf(reach.log10().floor());
        Some((2.0 * reach / decade).round() * decade / 2.0)
    }

    pub fn residual_histogram(self, i: usize) -> Vec<Point> {
        let values = &self.row.details.accuracy.residuals[i];
        let points = |reach: f64| histogram(values, [-reach, reach], RESIDUAL_UNITS[i].1);
        self.residual_reach(i).map(points).unwrap_or_default()
    }

    pub fn resolution_by_pt(self, i: usize) -> Vec<Point> {
        let (bins, unit) = (self.row.details.accuracy.by_pt.iter(), RESIDUAL_UNITS[i].1);
        bins.filter_map(|(&bin, it)| Point::quantile(self.centre(bin), &it[i], ONE_SIGMA, unit))
            .collect()
    }

    pub fn resolution_by_eta(self, i: usize) -> Vec<Point> {
        let (bins, unit) = (self.row.details.accuracy.by_eta.iter(), RESIDUAL_UNITS[i].1);
        bins.filter_map(|(bin, it)| Point::quantile(bin.centre(), &it[i], ONE_SIGMA, unit))
            .collect()
    }

    pub fn efficiency_by_pt(self) -> Vec<Point> {
        let bins = self.row.details.accuracy.efficiency_by_pt.iter();
        bins.filter_map(|(&bin, counts)| Point::efficiency(self.centre(bin), counts)).collect()
    }

    pub fn efficiency_by_eta(self) -> Vec<Point> {
        let bins = self.row.details.accuracy.efficiency_by_eta.iter();
        bins.filter_map(|(bin, counts)| Point::efficiency(bin.centre(), counts)).collect()
    }

    pub fn chi2_probability(self) -> Vec<Point> {
        histogram(&self.row.details.accuracy.chi2_probability, [0.0, 1.0 + 1e-6], 1.0)
    }

    /// One `quantity` of local coordinate `k`, against z for the `discs` and else against r.
    pub fn by_layer(self, discs: bool, k: usize, quantity: OfHits) -> Vec<Point> {
        let layers =
            self.row.details.by_layer.iter().filter(|(_, hits)| hits[k].size.count() >= FEWEST);
        let point = |(&layer, hits): (_, &[HitResiduals; 2])| match (layer, discs) {
            (Layer::Barrel(place), false) | (Layer::Disc(place), true) => {
                quantity(place.into(), &hits[k])
            }
            _ => None,
        };
        layers.filter_map(point).collect()
    }
}
