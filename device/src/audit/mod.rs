//! The audit of anyone's PTX from `helixfit-audit`, with a card's driver in place of `ptxas` where
//! that is missing.

#[cfg(feature = "cuda")]
mod driver;

pub use helixfit_audit::*;

use crate::card::CudaError;

/// Why there are no figures.
#[derive(Debug, thiserror::Error)]
pub enum ResourceError {
    /// The text is no whole PTX.
    #[error(transparent)]
    Unreadable(#[from] AuditError),
    /// There is no `ptxas`, and no card for the reason given. An audit can do without them.
    #[error("registers are not shown: put `ptxas` on PATH or name it in PTXAS")]
    Unavailable(#[source] CudaError),
    /// `ptxas` could not be run, or refused the text.
    #[error("ptxas failed: {0}")]
    Ptxas(String),
    /// The driver refused the text.
    #[error(transparent)]
    Driver(#[from] CudaError),
}

/// Compiles every module in `text`, and reports on each kernel.
///
/// It uses the program that `PTXAS` names, or else `ptxas` on the `PATH`, for the module's own
/// target. With neither, and with the feature `cuda`, the driver compiles for the card at hand.
pub fn resources(text: &str) -> Result<Resources, ResourceError> {
    let units = units(text)?;
    let failed = |error: PtxasError| ResourceError::Ptxas(error.to_string());
    match Ptxas::find().map_err(failed)? {
        Some(ptxas) => ptxas.resources(&units).map_err(failed),
        #[cfg(feature = "cuda")]
        None => driver::resources(&units),
        #[cfg(not(feature = "cuda"))]
        None => Err(ResourceError::Unavailable(CudaError::NotBuilt)),
    }
}
