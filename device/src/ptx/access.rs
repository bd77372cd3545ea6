//! Loads and stores in the card's global memory.

use std::collections::HashMap;

use super::{Emitter, any, put};
use crate::graph::{Address, Buffer, Id, Op, Statement, Type};

/// The integers that are a constant multiple of another. An address takes that factor for free.
#[derive(Default)]
pub(super) struct Multiples {
    constants: HashMap<Id, u32>,
    factors: HashMap<Id, (Id, u32)>,
}

impl Multiples {
    /// Hears that `id` is the result of `op`.
    pub fn note(&mut self, id: Id, op: Op) {
        match op {
            Op::Int(value) => _ = self.constants.insert(id, value),
            Op::IntMulAdd(a, factor, addend) if self.constants.get(&addend) == Some(&0) => {
                self.factors.extend(self.constants.get(&factor).map(|&factor| (id, (a, factor))));
            }
            _ => {}
        }
    }

    fn factorised(&self, id: Id) -> (Id, u32) {
        self.factors.get(&id).copied().unwrap_or((id, 1))
    }
}

impl Emitter<'_> {
    pub(super) fn load(&mut self, ids: &[Id], address: &Address) {
        let cache = match self.program.buffers[address.buffer.0] {
            Buffer { written: false, read_once: true, .. } => ".cs",
            Buffer { written: false, .. } => ".nc",
            Buffer { read_once: true, .. } => ".lu",
            _ => "",
        };
        let (suffix, registers, place) = self.access(address, ids);
        put!(self, "ld.global{cache}{suffix} {registers}, {place}");
    }

    /// What the kernel never reads back need not stay in the cache.
    pub(super) fn store(&mut self, address: &Address, ids: &[Id]) {
        let reads = |other: &Statement| match other {
            Statement::Load(_, from) => from.buffer == address.buffer,
            _ => false,
        };
        let cache = if any(&self.program.body, &reads) { "" } else { ".cs" };
        let (suffix, registers, place) = self.access(address, ids);
        put!(self, "st.global{cache}{suffix} {place}, {registers}");
    }

    /// Computes an address, and returns the suffix and the two operands of a load or a store.
    pub(super) fn access(&mut self, address: &Address, ids: &[Id]) -> (String, String, String) {
        let buffer = self.program.buffers[address.buffer.0];
        let size = if buffer.holds == Type::Real && self.program.double { 8 } else { 4 };
        put!(self, "ld.param.u64 %address, [{}]", buffer.name);
        let (index, factor) = self.multiples.factorised(address.index);
        put!(self, "mad.wide.u32 %address, {}, {}, %address", self.register(index), factor * size);
        let place = format!("[%address+{}]", address.offset * size);

        let holds = self.type_name(buffer.holds);
        let registers: Vec<String> = ids.iter().map(|&id| self.register(id)).collect();
        match ids.len() {
            1 => (format!(".{holds}"), registers.concat(), place),
            count => (format!(".v{count}.{holds}"), format!("{{{}}}", registers.join(", ")), place),
        }
    }
}
