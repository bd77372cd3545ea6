//! Numbers for people.

pub use helixfit_study::digits::significant;

/// What stands for a figure that there is none of.
const NOTHING: &str = "-";

/// A figure to two digits.
pub fn figure(value: Option<f64>) -> String {
    value.map_or(NOTHING.into(), |value| significant(value, 2))
}

/// A figure that should be about 1.
pub fn near_one(value: Option<f64>) -> String {
    value.map_or(NOTHING.into(), |x| {
        if x.abs() < 100.0 { format!("{x:.2}") } else { significant(x, 2) }
    })
}

/// A shift to one digit where it is too small to matter, so that the eye finds the others.
pub fn shift(value: Option<f64>) -> String {
    value.map_or(NOTHING.into(), |x| significant(x, if x < 0.0095 { 1 } else { 2 }))
}

/// A share in per cent, to two digits.
pub fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2))
}
