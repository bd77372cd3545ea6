//! Timing one elementary function on a card.

use std::sync::Arc;

use bytemuck::{Pod, cast_slice};
use helixfit_core::algebra::Float;
use helixfit_core::batch::GROUP;
use helixfit_core::function::Function;
use helixfit_core::profile::Profile;

use super::{Kernel, Launch, Workspace};
use crate::kernels::{CALLS_PER_ROUND, repeated_function};
use crate::{Card, CudaError};

/// Enough that the one load and the one store of a thread do not count.
const ROUNDS: u32 = 128;

/// The calls a second in each of `repeats` runs. Each pair of arguments starts one thread, and they
/// come in whole warps.
#[allow(unsafe_code)]
pub fn time_function<F: Float + Pod>(
    card: &Arc<Card>,
    profile: &Profile,
    function: Function,
    [x, y]: [&[F]; 2],
    repeats: usize,
) -> Result<Vec<f64>, CudaError> {
    assert!(x.len() == y.len() && x.len().is_multiple_of(GROUP));
    let kernel = Kernel::new(card, &repeated_function::<F>(profile, function))?;
    let mut workspace = Workspace::new()?;
    let (inputs, sums) = workspace.fill([x, y].map(cast_slice), [size_of_val(x)])?;
    let items = (x.len() / GROUP) as u32;
    let launch = Launch::<F> {
        items,
        slots: kernel.slots(items, u32::MAX),
        buffers: [&inputs[..], &sums].concat(),
        sizes: vec![ROUNDS],
        constants: Vec::new(),
    };
    // SAFETY: each buffer has one number for each thread.
    let times = unsafe { kernel.time(&mut workspace, &launch, repeats) }?;
    let calls = (x.len() * CALLS_PER_ROUND) as f64 * f64::from(ROUNDS);
    Ok(times.iter().map(|time| calls / time.as_secs_f64()).collect())
}
