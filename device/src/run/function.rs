//! Evaluating one elementary function on a card.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice};
use helixfit_core::algebra::Float;
use helixfit_core::batch::GROUP;
use helixfit_core::function::Function;
use helixfit_core::profile::Profile;

use super::{Kernel, Launch, Workspace};
use crate::{Card, CudaError, kernels};

/// One function under one profile.
pub struct CudaFunction<F> {
    workspace: Workspace,
    function: Function,
    format: PhantomData<F>,
    /// Last, since its card must outlive the workspace.
    kernel: Kernel,
}

impl<F: Float + Pod> CudaFunction<F> {
    /// Traces and compiles `function`.
    pub fn new(card: &Arc<Card>, profile: &Profile, function: Function) -> Result<Self, CudaError> {
        let kernel = Kernel::new(card, &kernels::function::<F>(profile, function))?;
        Ok(Self { workspace: Workspace::new()?, function, format: PhantomData, kernel })
    }

    /// Applies it to each pair of arguments. All four slices have the same length.
    #[allow(unsafe_code)]
    pub fn evaluate(&mut self, [x, y]: [&[F]; 2], results: [&mut [F]; 2]) -> Result<(), CudaError> {
        assert_eq!(x.len(), y.len());
        self.kernel.card().make_current()?;
        let y = if self.function.arguments() == 2 { y } else { &[] };
        let (inputs, outputs) = self.workspace.fill([x, y].map(cast_slice), [size_of_val(x); 2])?;
        let items = x.len().div_ceil(GROUP) as u32;
        let launch = Launch::<F> {
            items,
            slots: self.kernel.slots(items, u32::MAX),
            buffers: [inputs, outputs].concat(),
            sizes: Vec::new(),
            constants: Vec::new(),
        };
        // SAFETY: a workspace pads each region to 256 bytes, and so to whole items.
        unsafe { self.kernel.start(&mut self.workspace, &launch) }?;
        for (region, result) in outputs.into_iter().zip(results).take(self.function.results()) {
            self.workspace.fetch(region, result)?;
        }
        Ok(())
    }
}
