//! Resources as the driver compiles for the card at hand.

use cust::function::FunctionAttribute::{LocalSizeBytes, NumRegisters};

use super::{KernelResources, ResourceError, Resources, Unit, demangled};
use crate::card::{Card, CudaError};

pub fn resources(units: &[Unit<'_>]) -> Result<Resources, ResourceError> {
    let card = Card::open().map_err(ResourceError::Unavailable)?;
    let mut kernels = Vec::new();
    for unit in units {
        let loaded = card.load(unit.text)?;
        for &symbol in &unit.kernels {
            let attribute = |which| -> Result<u32, CudaError> {
                Ok(loaded.get_function(symbol)?.get_attribute(which)? as u32)
            };
            kernels.push(KernelResources {
                name: demangled(symbol),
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
