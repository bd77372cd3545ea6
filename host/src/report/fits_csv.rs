//! Fits and their states as CSV. Each number has the digits that restore it, and no more. No cell
//! holds text from a user's file, so none needs quoting.

use std::fmt::Display;
use std::io::{self, Write};

use helixfit_core::parameters::NAMES;
use rayon::prelude::*;

use crate::fit::{Fit, Role, State};

/// Writes `FITS.csv`: one row for each track.
pub struct FitsCsv;

/// Writes `STATES.csv`: one row for each surface of each fitted track.
pub struct StatesCsv;

/// Rows being written. Each cell ends in a comma until its row is ended.
#[derive(Default)]
struct Rows(Vec<u8>);

impl Rows {
    fn cell(&mut self, value: impl Display) {
        write!(self.0, "{value},").expect("a Vec takes any bytes");
    }

    fn numbers<'a>(&mut self, numbers: impl IntoIterator<Item = &'a f64>) {
        for &number in numbers {
            self.0.extend_from_slice(ryu::Buffer::new().format(number).as_bytes());
            self.0.push(b',');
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
        let mut rows = Rows::default();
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
            row.cell(format_args!(
                "{},{},{},{}",
                fit.event,
                fit.id,
                fit.status(),
                fit.measurements
            ));
            match &fit.result {
                Ok(solution) => {
                    row.cell(solution.outliers);
                    row.numbers([&solution.chi2]);
                    row.cell(solution.ndf);
                    row.numbers(&solution.perigee);
                    row.numbers(upper_triangle().map(|at| &solution.covariance[at]));
                    row.cell(solution.first_surface);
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
                row.cell(format_args!("{},{},{}", fit.event, fit.id, crossing.surface));
                row.cell(crossing.measurement.map_or(-1, i128::from));
                row.cell(match crossing.role {
                    Role::Measured => "measured",
                    Role::Outlier => "outlier",
                    Role::Passive | Role::Missed => "passive",
                });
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
