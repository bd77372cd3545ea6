//! Running kernels on a card.

mod fit;
mod function;
mod kernel;
mod stopwatch;
mod workspace;

pub use fit::CudaFit;
pub use function::CudaFunction;
pub use kernel::{Kernel, Launch};
pub use stopwatch::time_function;
pub use workspace::{Part, Workspace};
