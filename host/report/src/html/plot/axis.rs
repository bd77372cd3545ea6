//! An axis: its range, its scale and its ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

#[derive(Clone)]
pub struct Axis {
    /// The quantity and its unit.
    pub label: String,
    pub ends: [f64; 2],
    is_log: bool,
    ticks: Vec<(f64, String)>,
}

/// The least and the greatest of the finite `values`.
fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|x| x.abs() < 1e100).map(|x| [x, x]);
    finite.reduce(|[low, high], [x, _]| [low.min(x), high.max(x)])
}

impl Axis {
    /// A linear axis with these ends and these ticks.
    pub fn named(label: impl Into<String>, ends: [f64; 2], ticks: &[(f64, &str)]) -> Self {
        let ticks = ticks.iter().map(|&(x, name)| (x, name.into())).collect();
        Self { label: label.into(), ends, is_log: false, ticks }
    }

    /// A linear axis with these ends.
    pub fn between(label: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        let places = RangedCoordf64::from(low..high).key_points(6);
        let step = places.get(1).map_or(high - low, |second| second - places[0]);
        let decimals = (-step.log10() - 1e-6).ceil().max(0.0) as usize;
        let name = |x: f64| match x.abs() {
            size if size < 0.5 * step => "0".into(),
            size if size >= 1e5 || (decimals > 3 && size < 10.0 * step) => {
                format!("{x:.1e}").replace(".0e", "e")
            }
            _ => format!("{x:.decimals$}"),
        };
        let ticks = places.into_iter().map(|x| (x, name(x).replace('-', "−"))).collect();
        Self { label: label.into(), ends: [low, high], is_log: false, ticks }
    }

    /// A linear axis that holds `values` with a margin.
    pub fn linear(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = extent(values).unwrap_or([0.0, 1.0]);
        let is_wide = high - low > 1e-6 * high.abs();
        let margin = if is_wide { 0.08 * (high - low) } else { 0.1 * high.abs().max(1.0) };
        Self::between(label, [low - margin, high + margin])
    }

    /// A logarithmic axis that holds the positive `values` with a margin, and spans a decade at least.
    pub fn log(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = extent(values.into_iter().map(f64::log10)).unwrap_or([0.0, 1.0]);
        let margin = (0.06 * (high - low)).max(0.15).max(0.5 * (1.1 - (high - low)));
        let [low, high] = [low - margin, high + margin];

        let stride = ((high - low) / 6.5).ceil() as i32;
        let leads: &[f64] = if high - low < 2.0 { &[1.0, 3.0] } else { &[1.0] };
        let name = move |lead, power| {
            if power % stride == 0 { decade(lead, power) } else { String::new() }
        };
        let powers =
            (low.floor() as i32..=high as i32).filter(|power| stride <= 2 || power % stride == 0);
        let ticks = powers.flat_map(|power| {
            leads.iter().map(move |&lead| (lead * 10_f64.powi(power), name(lead, power)))
        });
        let ticks = ticks.filter(|(x, _)| (low..=high).contains(&x.log10())).collect();
        Self { label: label.into(), ends: [low, high].map(|x| 10_f64.powf(x)), is_log: true, ticks }
    }

    pub fn contains(&self, x: f64) -> bool {
        (self.ends[0]..=self.ends[1]).contains(&x)
    }

    /// What is written at the tick at `x`.
    pub(super) fn tick_name(&self, x: f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == x).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

/// `lead` × 10^`power`, written out where that is short.
fn decade(lead: f64, power: i32) -> String {
    if (-2..=3).contains(&power) {
        return format!("{:.*}", (-power).max(0) as usize, lead * 10_f64.powi(power));
    }
    let raise = |c: char| {
        c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻')
    };
    let exponent: String = power.to_string().chars().map(raise).collect();
    if lead == 1.0 { format!("10{exponent}") } else { format!("{lead}·10{exponent}") }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    /// A value beyond an end is drawn at that end.
    fn map(&self, &x: &f64, (from, to): (i32, i32)) -> i32 {
        let [low, high] = self.ends;
        let [x, low, high] =
            [x.max(low).min(high), low, high].map(|x| if self.is_log { x.ln() } else { x });
        from + (f64::from(to - from) * (x - low) / (high - low)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let places = self.ticks.iter().map(|tick| tick.0);
        if hint.weight().allow_light_points() { Vec::new() } else { places.collect() }
    }

    fn range(&self) -> Range<f64> {
        self.ends[0]..self.ends[1]
    }
}
