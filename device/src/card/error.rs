//! Why a card could not be used, in one line that says what to do.

/// A failure of the card, of its driver, or of the build to include them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CudaError {
    /// The cargo feature `cuda` was off.
    #[error(
        "built without the feature `cuda`: rebuild with `--features cuda`, or use a cpu backend"
    )]
    NotBuilt,
    /// The driver's library could not be loaded, for the reason given.
    #[error("no driver ({0}): install NVIDIA's driver, or use a cpu backend")]
    NoDriver(String),
    /// The driver sees no card.
    #[error("no card: check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or use a cpu backend")]
    NoCard,
    /// The driver lacks what is named.
    #[error("driver too old ({0}): update NVIDIA's driver")]
    DriverTooOld(String),
    /// The driver's library and its kernel module are of different versions.
    #[error(
        "the driver's library does not match its kernel module: reboot, or reinstall the driver"
    )]
    DriverMismatch,
    /// Another process holds the card in exclusive mode.
    #[error("the card is busy: wait for it, or choose another with CUDA_VISIBLE_DEVICES")]
    Busy,
    /// An allocation failed.
    #[error(
        "out of memory on the card: fit fewer tracks at once, or see with `nvidia-smi` what holds it"
    )]
    OutOfMemory,
    /// The driver's compiler refused a module, with this log.
    #[error("the driver could not compile the PTX ({0}): check it with `ptxas` for this card")]
    Compile(String),
    /// Any other failure, as the driver describes it.
    #[error(
        "the driver reports {0}: check the card with `nvidia-smi`, and report a bug if it is healthy"
    )]
    Driver(String),
}

#[cfg(feature = "cuda")]
impl CudaError {
    /// The meaning of a `CUresult` other than success.
    pub(super) fn from_code(code: u32) -> Self {
        use cust::sys::CUresult::*;
        if let Err(error) = super::driver::load() {
            return error;
        }
        let is = |result: cust::sys::CUresult| code == result as u32;
        if is(CUDA_ERROR_OUT_OF_MEMORY) {
            Self::OutOfMemory
        } else if is(CUDA_ERROR_NO_DEVICE) || is(CUDA_ERROR_INVALID_DEVICE) {
            Self::NoCard
        } else if is(CUDA_ERROR_STUB_LIBRARY) {
            Self::NoDriver("the libcuda found is the toolkit's stub".into())
        } else if is(CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
            Self::DriverTooOld("it does not know this version of PTX".into())
        } else if is(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
            || is(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE)
        {
            Self::DriverMismatch
        } else if code == DEVICE_UNAVAILABLE {
            Self::Busy
        } else {
            Self::Driver(super::driver::describe(code))
        }
    }
}

/// `CUDA_ERROR_DEVICE_UNAVAILABLE`, which is newer than `cust`'s bindings.
#[cfg(feature = "cuda")]
const DEVICE_UNAVAILABLE: u32 = 46;

#[cfg(feature = "cuda")]
impl From<cust::error::CudaError> for CudaError {
    fn from(error: cust::error::CudaError) -> Self {
        use cust::error::CudaError::{InvalidMemoryAllocation, UnknownError};
        match error {
            InvalidMemoryAllocation => Self::OutOfMemory,
            UnknownError => Self::from_code(super::driver::last_failure()),
            named => Self::from_code(named as u32),
        }
    }
}
