//! The warnings that a choice of the caller's would answer. A program can tell them from the others
//! by comparing, and add how to make that choice.

/// The tracks are a track finder's, and the folder has them without their duplicates too.
pub const DUPLICATES: &str = "tracks_ckf.csv may hold a particle several times. \
    tracks_ambi.csv has no duplicates; choose it";

/// The lists of found tracks hold measurements that ACTS left out of its own fits.
pub const OUTLIERS: &str = "nOutliers shows that Measurements_ID includes outliers, which are not \
    marked and so are fitted; drop them by their χ²";

/// The measurements have times, which were not asked for.
pub const TIMES: &str = "time is measured, but the fit does not use it; fit it";

/// The end of a warning that a field map seems to have other units.
pub const UNITS: &str = "if so, give its units";

/// The end of a warning that a field map seems to be one side of a symmetric field.
pub const MIRROR: &str = "it starts at z = 0, so if the field is symmetric, complete it";
