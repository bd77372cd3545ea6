//! Rounding a number for a sentence.

/// `x` to this many significant digits: plainly from 0.001 to 1000, else with an exponent.
pub fn significant(x: f64, digits: usize) -> String {
    let scientific = format!("{x:.*e}", digits - 1);
    let exponent =
        scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<i32>().ok());
    match exponent {
        _ if x == 0.0 => "0".into(),
        Some(exponent @ -3..=3) if x.abs() < 1000.5 => {
            let decimals = (digits as i32 - 1 - exponent).max(0) as usize;
            format!("{:.decimals$}", scientific.parse().unwrap_or(x))
        }
        _ => scientific,
    }
}

#[cfg(test)]
mod tests {
    use super::significant;

    #[test]
    fn digits_are_counted_after_rounding() {
        let shown = [0.0, 0.0996, 0.00123, 1.26e-4, -12.6, 126.0, 1000.0, 1.26e6]
            .map(|x| significant(x, 2));
        assert_eq!(shown, ["0", "0.10", "0.0012", "1.3e-4", "-13", "130", "1000", "1.3e6"]);
    }
}
