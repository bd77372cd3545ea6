//! Fits and their states as CSV. Each number has the digits that restore it, and no more. No cell
//! holds text from a user's file, so none needs quoting.

use std::io::{self, Write};

use helixfit_core::parameters::NAMES;
use rayon::prelude::*;

use helixfit_engine::fit::{Fit, State};

/// Writes `FITS.csv`: one row for each track.
pub struct FitsCsv;

/// Writes `STATES.csv`: one row for each surface of each fitted track.
pub struct StatesCsv;

/// Room for most rows of `FITS.csv`, in bytes.
const USUAL_ROW: usize = 768;

/// Rows being written. Each cell ends in a comma until its row is ended.
struct Rows(Vec<u8>);

impl Rows {
    fn word(&mut self, word: &str) {
        self.0.extend_from_slice(word.as_bytes());
        self.0.push(b',');
    }

    fn whole(&mut self, number: impl itoa::Integer) {
        self.word(itoa::Buffer::new().format(number));
    }

    fn track(&mut self, fit: &Fit) {
        self.whole(fit.event);
        write!(self.0, "{},", fit.id).expect("a Vec takes any bytes");
    }

    fn numbers<'a>(&mut self, numbers: impl IntoIterator<Item = &'a f64>) {
        let mut digits = zmij::Buffer::new();
        for &number in numbers {
            match digits.format(number) {
                // From here on there is an exponent, which we write without `+`.
                large if number.abs() >= 1e16 => self.word(&large.replace('+', "")),
                usual => self.word(usual),
            }
        }
    }

    fn state(&mut self, state: &State) {
        self.numbers(state.parameters.iter().chain(&state.variances));
    }

    fn empty(&mut self, cells: usize) {
        self.0.resize(self.0.len() + cells, b',');
    }

    fn end(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}

/// Formats on all threads, and writes in order.
fn write_rows(out: &mut dyn Write, fits: &[Fit], rows_of: fn(&mut Rows, &Fit)) -> io::Result<()> {
    let format = |fits: &[Fit]| {
        let mut rows = Rows(Vec::with_capacity(fits.len() * USUAL_ROW));
        fits.iter().for_each(|fit| rows_of(&mut rows, fit));
        rows.0
    };
    for fits in fits.chunks(128 * rayon::current_num_threads()) {
        let parts: Vec<Vec<u8>> = fits.par_chunks(128).map(format).collect();
        parts.iter().try_for_each(|part| out.write_all(part))?;
    }
    Ok(())
}

fn upper_triangle() -> impl Iterator<Item = (usize, usize)> {
    (0..5).flat_map(|i| (i..5).map(move |j| (i, j)))
}

fn state_columns(prefix: &str) -> String {
    ["", "var_"].map(|kind| NAMES.map(|name| format!("{prefix}{kind}{name}")).join(",")).join(",")
}

impl FitsCsv {
    /// Writes the names of the columns.
    pub fn header(out: &mut dyn Write) -> io::Result<()> {
        let covariance: Vec<_> =
            upper_triangle().map(|(i, j)| format!("cov_{}_{}", NAMES[i], NAMES[j])).collect();
        let (perigee, covariance, first) =
            (NAMES.join(","), covariance.join(","), state_columns("first_"));
        let track = "event,particle_id,status,n_measurements,n_outliers,chi2,ndf";
        writeln!(out, "{track},{perigee},{covariance},first_geometry_id,{first}")
    }

    /// Writes the rows of `fits`.
    pub fn rows(out: &mut dyn Write, fits: &[Fit]) -> io::Result<()> {
        write_rows(out, fits, |row, fit| {
            row.track(fit);
            row.word(fit.status().name());
            row.whole(fit.measurements);
            match &fit.result {
                Ok(solution) => {
                    row.whole(solution.outliers);
                    row.numbers([&solution.chi2]);
                    row.whole(solution.ndf);
                    row.numbers(&solution.perigee);
                    row.numbers(upper_triangle().map(|at| &solution.covariance[at]));
                    row.whole(solution.first_surface.0);
                    row.state(&solution.first);
                }
                Err(_) => row.empty(3 + 5 + 15 + 1 + 10),
            }
            row.end();
        })
    }
}

impl StatesCsv {
    /// Writes the names of the columns.
    pub fn header(out: &mut dyn Write) -> io::Result<()> {
        let states = ["prd_", "flt_", "smt_"].map(state_columns).join(",");
        let residuals = "res_loc0,res_var_loc0,pull_loc0,res_loc1,res_var_loc1,pull_loc1";
        writeln!(out, "event,particle_id,geometry_id,measurement_id,role,chi2,{states},{residuals}")
    }

    /// Writes the rows of `fits`.
    pub fn rows(out: &mut dyn Write, fits: &[Fit]) -> io::Result<()> {
        write_rows(out, fits, |row, fit| {
            for crossing in fit.result.iter().flat_map(|solution| &solution.states) {
                row.track(fit);
                row.whole(crossing.surface.0);
                row.whole(crossing.measurement.map_or(-1, i128::from));
                row.word(crossing.role.name());
                row.numbers([&crossing.chi2]);
                for state in [&crossing.predicted, &crossing.filtered, &crossing.smoothed] {
                    row.state(state);
                }
                for residual in crossing.residuals {
                    match residual {
                        Some(r) => row.numbers(&[r.value, r.variance, r.pull()]),
                        None => row.empty(3),
                    }
                }
                row.end();
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_size_are_spelled_as_ryu_spells_them() {
        let powers = (-323..=308).map(|power| format!("1e{power}").parse::<f64>().unwrap());
        let round = powers.flat_map(|x| [x.next_down(), x, -x, 1.5 * x]);
        let bits = (0..100_000_u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let any = bits.flat_map(|bits| [f64::from_bits(bits), f32::from_bits(bits as u32).into()]);
        for number in round.chain(any).chain([-0.0, f64::NEG_INFINITY]) {
            let mut row = Rows(Vec::new());
            row.numbers([&number]);
            assert_eq!(
                str::from_utf8(&row.0),
                Ok(&*format!("{},", ryu::Buffer::new().format(number)))
            );
        }
    }
}
