//! The CUDA backend of helixfit: the fit traced to PTX.

pub mod audit;
pub mod card;
pub mod sfu;

#[cfg(feature = "cuda")]
pub use card::Card;
pub use card::CudaError;
