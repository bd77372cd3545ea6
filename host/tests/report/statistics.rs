//! The running statistics against sorting, closed forms and tables.

use helixfit_study::statistics::{
    Distribution, Moments, Pulls, Quantiles, RoughQuantiles, chi2_probability,
};
use proptest::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

/// Values at the quantiles of a Gaussian.
fn gaussian(mean: f64, width: f64, count: u32) -> impl Iterator<Item = f64> {
    let normal = Normal::new(mean, width).unwrap();
    (0..count).map(move |i| normal.inverse_cdf((f64::from(i) + 0.5) / f64::from(count)))
}

fn quantiles(values: &[f64]) -> Quantiles {
    let mut quantiles = Quantiles::default();
    values.iter().for_each(|&value| quantiles.add(value));
    quantiles
}

proptest! {
    #[test]
    fn quantiles_are_those_of_the_sorted_values(
        powers in prop::collection::vec(-20.0..10.0_f64, 1..400),
        fraction in 0.01..1.0_f64,
    ) {
        let mut values: Vec<_> = powers.into_iter().map(|power| 10_f64.powf(power)).collect();
        let (fine, mut rough) = (quantiles(&values), RoughQuantiles::default());
        values.iter().for_each(|&value| rough.add(-value));
        values.sort_by(f64::total_cmp);
        let exact = values[(fraction * values.len() as f64).ceil() as usize - 1];
        prop_assert!((fine.quantile(fraction).unwrap() / exact - 1.0).abs() < 0.001);
        prop_assert!((rough.quantile(fraction).unwrap() / exact - 1.0).abs() < 0.008);
        prop_assert_eq!(fine.max(), values.last().copied());
    }

    #[test]
    fn two_sketches_add_up_to_that_of_all_values(
        values in prop::collection::vec(any::<f64>(), 0..100),
        cut in 0..100_usize,
    ) {
        let (head, tail) = values.split_at(cut.min(values.len()));
        let mut sum = quantiles(head);
        sum += &quantiles(tail);
        prop_assert_eq!(sum, quantiles(&values));
    }
}

#[test]
fn nan_counts_as_the_largest_value() {
    assert!(quantiles(&[1.0, f64::NAN]).max().unwrap() > 1e38);
    assert_eq!(quantiles(&[]).median(), None);
}

#[test]
fn the_interval_of_a_median_is_binomial() {
    // Of 10,000 values, 5000 ± 50 lie below the true median.
    let values: Vec<_> = (1..=10_000).map(f64::from).collect();
    let [low, high] = quantiles(&values).interval(0.5).unwrap();
    assert!((low - 4950.0).abs() < 6.0 && (high - 5050.0).abs() < 6.0, "{low} {high}");
}

#[test]
fn moments_are_those_worked_out_by_hand() {
    let mut moments = Moments::default();
    [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().for_each(|value| moments.add(value));
    assert_eq!((moments.mean(), moments.width()), (Some(5.0), Some(2.0)));
    assert_eq!(moments.error_of_mean(), Some(2.0 / 8_f64.sqrt()));
}

#[test]
fn wild_pulls_are_counted_apart_from_the_width() {
    let mut pulls = Pulls::default();
    [-1.0, 1.0, 300.0, f64::NAN].into_iter().for_each(|pull| pulls.add(pull));
    assert_eq!((pulls.core.width(), pulls.tails, pulls.count()), (Some(1.0), 2, 4));
}

#[test]
fn a_histogram_of_a_gaussian_has_the_tabulated_areas() {
    let mut values = Distribution::default();
    gaussian(0.0, 3e-5, 100_000).for_each(|value| values.add(value));
    for (low, high, area) in [(-1.0, 1.0, 68_269.0), (1.0, 2.0, 13_591.0), (-3.0, -2.0, 2140.0)] {
        let count = values.count_between(low * 3e-5, high * 3e-5);
        assert!((count - area).abs() < 5.0, "{count} from {low} to {high}");
    }
}

#[test]
fn the_fitted_gaussian_ignores_far_tails() {
    let mut values = Distribution::default();
    gaussian(0.4, 2.0, 20_000).chain([50.0; 1000]).for_each(|value| values.add(value));
    let fit = values.gaussian().unwrap();
    assert!((fit.mean - 0.4).abs() < 0.01 && (fit.width - 2.0).abs() < 0.01, "{fit:?}");
    assert!((fit.area - 20_000.0).abs() < 50.0, "{fit:?}");
}

#[test]
fn chi2_probability_is_that_of_the_tables() {
    let table = [(3.841, 1, 0.05), (18.307, 10, 0.05), (37.566, 20, 0.01), (4.351, 5, 0.5)];
    for (chi2, ndf, probability) in table.into_iter().chain([(3.0, 2, (-1.5_f64).exp())]) {
        assert!((chi2_probability(chi2, ndf).unwrap() - probability).abs() < 1e-4);
    }
    assert_eq!((chi2_probability(0.0, 3), chi2_probability(1.0, 0)), (Some(1.0), None));
}
