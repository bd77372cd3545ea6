//! Running kernels on a card.

mod allowance;
mod fit;
mod function;
mod kernel;
mod pinned;
mod resident;
mod stopwatch;
mod workspace;

pub use allowance::limit_memory;
pub use fit::{CudaFit, CudaSession};
pub use function::CudaFunction;
pub use kernel::{Kernel, Launch};
pub use pinned::Pinned;
pub use stopwatch::time_function;
pub use workspace::{Region, Workspace};
