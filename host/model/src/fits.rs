//! The results of many tracks in columns: the form in which a backend returns them.

use helixfit_core::fit::Status;
use nalgebra::{Matrix5, Vector5};

use crate::detector::GeometryId;
use crate::event::TrackId;
use crate::fit::{Crossing, Fit, Solution, State, Times};

/// Declares each column once, with its type and what a track without a fit has in it.
macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $cell:ty = $blank:expr,)*) => {
        /// One fit for each track, as one array for each quantity. All have the same length.
        ///
        /// A track whose `status` is not [`Status::Ok`] has NaN for its real numbers and 0 for its
        /// counts. Parameters are (loc0, loc1, φ, θ, q/p) in mm, radians and 1/GeV.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct Fits {
            $($(#[$doc])* pub $name: Vec<$cell>,)*
        }

        /// Some rows of a [`Fits`], for one thread to fill.
        #[non_exhaustive]
        pub struct FitsMut<'f> {
            $($(#[$doc])* pub $name: &'f mut [$cell],)*
        }

        impl Fits {
            /// Drops rows from the end, or adds rows without a fit.
            pub fn resize(&mut self, rows: usize) {
                $(self.$name.resize(rows, $blank);)*
            }

            /// Moves the rows of `other` to the end of these.
            pub fn append(&mut self, other: &mut Self) {
                $(self.$name.append(&mut other.$name);)*
            }

            /// A copy of these `rows`, in that order.
            pub fn select(&self, rows: &[usize]) -> Self {
                Self { $($name: rows.iter().map(|&row| &self.$name[row]).cloned().collect(),)* }
            }

            /// All rows, to be filled.
            pub fn rows_mut(&mut self) -> FitsMut<'_> {
                FitsMut { $($name: &mut self.$name,)* }
            }
        }

        impl<'f> FitsMut<'f> {
            /// Takes the first `rows` away from the rest.
            pub fn split_off_front(&mut self, rows: usize) -> Self {
                Self { $($name: self.$name.split_off_mut(..rows).expect("there are that many"),)* }
            }

            /// Makes `row` that of a track without a name or a fit.
            pub fn clear(&mut self, row: usize) {
                $(self.$name[row] = $blank;)*
            }
        }
    };
}

const UNKNOWN: Vector5<f64> = Vector5::new(f64::NAN, f64::NAN, f64::NAN, f64::NAN, f64::NAN);

columns! {
    /// The number of each track's event.
    event: u64 = 0,
    /// Its name within the event.
    id: TrackId = TrackId::Number(0),
    /// How many measurements it has, outliers included.
    measurements: u32 = 0,
    /// [`Status::Ok`], or the reason for its failure.
    status: Status = Status::NotFinite,
    /// The parameters at the closest approach to the beam line, or NaN where it has none.
    perigee: Vector5<f64> = UNKNOWN,
    /// Their covariance: its upper triangle, row by row.
    covariance: [f64; 15] = [f64::NAN; 15],
    /// The first measured surface.
    first_surface: GeometryId = GeometryId(0),
    /// The smoothed state there, before its material.
    first: State = State { parameters: UNKNOWN, variances: UNKNOWN },
    /// Its times, if the options ask for them and it has any.
    times: Option<Box<Times>> = None,
    /// The size of the charge that it was fitted with, in elementary charges.
    charge: f32 = 1.0,
    /// The sum of the filter's increments.
    chi2: f64 = f64::NAN,
    /// The coordinates used, less the parameters fitted.
    ndf: u32 = 0,
    /// How many measurements were dropped.
    outliers: u32 = 0,
    /// How many negative variances the textbook filter made positive.
    repairs: u32 = 0,
    /// How many modules it crossed between its measurements without leaving one.
    holes: u32 = 0,
    /// A digest of the surfaces and the bins of material that it was fitted through.
    route: u32 = 0,
    /// Its state on each of those surfaces, if the options ask for states.
    states: Box<[Crossing]> = Box::default(),
}

/// Where the element (`i`, `j`) of a covariance stands in [`Fits::covariance`].
pub const fn triangle_position(i: usize, j: usize) -> usize {
    let (row, column) = if i < j { (i, j) } else { (j, i) };
    row * (9 - row) / 2 + column
}

impl Fits {
    /// How many tracks there are.
    pub fn len(&self) -> usize {
        self.status.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.status.is_empty()
    }

    /// Whether the track in `row` was fitted, and has parameters at the beam line.
    pub fn has_perigee(&self, row: usize) -> bool {
        !self.perigee[row][0].is_nan()
    }

    /// The uncertainties of the perigee's parameters in `row`.
    pub fn sigmas(&self, row: usize) -> Vector5<f64> {
        Vector5::from_fn(|i, _| self.covariance[row][triangle_position(i, i)].sqrt())
    }

    /// A copy of what was fitted in `row`, or the reason that nothing was.
    pub fn solution(&self, row: usize) -> Result<Solution, Status> {
        if self.status[row] != Status::Ok {
            return Err(self.status[row]);
        }
        Ok(Solution {
            perigee: self.perigee[row],
            covariance: Matrix5::from_fn(|i, j| self.covariance[row][triangle_position(i, j)]),
            first_surface: self.first_surface[row],
            first: self.first[row],
            times: self.times[row].clone(),
            charge: self.charge[row],
            chi2: self.chi2[row],
            ndf: self.ndf[row],
            outliers: self.outliers[row],
            repairs: self.repairs[row],
            holes: self.holes[row],
            route: self.route[row],
            states: self.states[row].to_vec(),
        })
    }

    /// A copy of `row` that stands by itself.
    pub fn get(&self, row: usize) -> Fit {
        Fit {
            event: self.event[row],
            id: self.id[row],
            measurements: self.measurements[row] as usize,
            result: self.solution(row),
        }
    }

    /// A copy of each row in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Fit> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Adds a copy of `fit`.
    pub fn push(&mut self, fit: &Fit) {
        let row = self.len();
        self.resize(row + 1);
        (self.event[row], self.id[row]) = (fit.event, fit.id);
        (self.measurements[row], self.status[row]) = (fit.measurements as u32, fit.status());
        let Ok(solution) = &fit.result else { return };
        for (i, j) in (0..5).flat_map(|i| (i..5).map(move |j| (i, j))) {
            self.covariance[row][triangle_position(i, j)] = solution.covariance[(i, j)];
        }
        self.perigee[row] = solution.perigee;
        (self.first_surface[row], self.first[row]) = (solution.first_surface, solution.first);
        (self.times[row], self.charge[row]) = (solution.times.clone(), solution.charge);
        (self.chi2[row], self.ndf[row]) = (solution.chi2, solution.ndf);
        (self.outliers[row], self.repairs[row]) = (solution.outliers, solution.repairs);
        (self.holes[row], self.route[row]) = (solution.holes, solution.route);
        self.states[row] = solution.states.as_slice().into();
    }
}

impl<'f> FromIterator<&'f Fit> for Fits {
    fn from_iter<I: IntoIterator<Item = &'f Fit>>(fits: I) -> Self {
        let mut columns = Self::default();
        fits.into_iter().for_each(|fit| columns.push(fit));
        columns
    }
}

impl PartialEq for Fits {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
