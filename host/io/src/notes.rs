//! The warnings that a choice of the caller's would answer. A program can tell them from the others
//! by comparing, and add how to make that choice.

/// The tracks are a track finder's, and the folder has them without their duplicates too.
pub const DUPLICATES: &str = "tracks_ckf.csv may hold a particle several times. \
    tracks_ambi.csv has no duplicates; choose it";

/// The lists of found tracks hold measurements that ACTS left out of its own fits.
pub const OUTLIERS: &str = "nOutliers shows that Measurements_ID includes outliers, which are not \
    marked and so are fitted; drop them by their χ²";
