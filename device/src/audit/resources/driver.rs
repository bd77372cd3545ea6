//! Resources as the driver compiles for the card at hand.

use cust::function::FunctionAttribute::{LocalSizeBytes, NumRegisters};

use super::{KernelResources, ResourceError, Resources};
use crate::audit::names::readable;
use crate::audit::syntax::Module;
use crate::card::{Card, CudaError};

pub fn resources(modules: &[Module<'_>]) -> Result<Resources, ResourceError> {
    let card = Card::open().map_err(ResourceError::Unavailable)?;
    let mut kernels = Vec::new();
    for module in modules.iter().filter(|module| module.kernels().next().is_some()) {
        let loaded = card.load(module.text)?;
        for symbol in module.kernels() {
            let attribute = |which| -> Result<u32, CudaError> {
                Ok(loaded.get_function(symbol)?.get_attribute(which)? as u32)
            };
            kernels.push(KernelResources {
                name: readable(symbol),
                symbol: symbol.into(),
                target: format!("sm_{}", card.compute_capability()),
                registers: attribute(NumRegisters)?,
                stack_bytes: attribute(LocalSizeBytes)?,
                spills: None,
            });
        }
    }
    Ok(Resources { compiler: "driver", kernels })
}
