//! Loads and stores, in the card's global memory and in the shared memory of a multiprocessor.

use std::collections::HashMap;

use helixfit_core::batch::GROUP;

use super::{Architecture, Emitter, any, put};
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
    /// Declares what the accesses need, while `%int` holds the warp's number in its block. A register
    /// with the name of each buffer on the chip then says where the warp's own is.
    pub(super) fn declare_the_memory(&mut self) {
        let (program, warps) = (self.program, self.pace.threads() / GROUP as u32);
        for buffer in &program.buffers {
            let Buffer { name, on_chip: Some(elements), .. } = *buffer else { continue };
            let bytes = elements as u32 * self.element_size(buffer);
            put!(self, ".shared .align 16 .b8 {name}[{}]", warps * bytes);
            put!(self, ".reg .u32 %{name}");
            put!(self, "mov.u32 %{name}, {name}");
            put!(self, "mad.lo.u32 %{name}, %int, {bytes}, %{name}");
        }
        if program.buffers.iter().any(|buffer| self.is_evicted_first(buffer)) {
            put!(self, ".reg .b64 %evict_first");
            put!(self, "createpolicy.fractional.L2::evict_first.b64 %evict_first");
        }
    }

    /// Whether the far cache is told to let go of what has been read from `buffer`.
    fn is_evicted_first(&self, buffer: &Buffer) -> bool {
        self.architecture == Architecture::HOPPER && buffer.read_once && !buffer.written
    }

    fn element_size(&self, buffer: &Buffer) -> u32 {
        if buffer.holds == Type::Real && self.program.double { 8 } else { 4 }
    }

    pub(super) fn load(&mut self, ids: &[Id], address: &Address) {
        let (from, policy) = match &self.program.buffers[address.buffer.0] {
            Buffer { on_chip: Some(_), .. } => ("shared", ""),
            it if self.is_evicted_first(it) => ("global.nc.L2::cache_hint", ", %evict_first"),
            Buffer { written: false, .. } => ("global.nc", ""),
            Buffer { read_once: true, .. } => ("global.lu", ""),
            _ => ("global", ""),
        };
        let (suffix, registers, place) = self.access(address, ids);
        put!(self, "ld.{from}{suffix} {registers}, {place}{policy}");
    }

    /// What the kernel never reads back need not stay in the cache.
    pub(super) fn store(&mut self, address: &Address, ids: &[Id]) {
        let reads = |other: &Statement| match other {
            Statement::Load(_, from) => from.buffer == address.buffer,
            _ => false,
        };
        let to = match self.program.buffers[address.buffer.0].on_chip {
            Some(_) => "shared",
            None if any(&self.program.body, &reads) => "global",
            None => "global.cs",
        };
        let (suffix, registers, place) = self.access(address, ids);
        put!(self, "st.{to}{suffix} {place}, {registers}");
    }

    /// Computes an address, and returns the suffix and the two operands of a load or a store.
    pub(super) fn access(&mut self, address: &Address, ids: &[Id]) -> (String, String, String) {
        let buffer = self.program.buffers[address.buffer.0];
        let (size, name) = (self.element_size(&buffer), buffer.name);
        let (index, factor) = self.multiples.factorised(address.index);
        let (index, factor) = (self.register(index), factor * size);
        let start = if buffer.on_chip.is_some() {
            put!(self, "mad.lo.u32 %int, {index}, {factor}, %{name}");
            "%int"
        } else {
            put!(self, "ld.param.u64 %address, [{name}]");
            put!(self, "mad.wide.u32 %address, {index}, {factor}, %address");
            "%address"
        };
        let place = format!("[{start}+{}]", address.offset * size);

        let holds = self.type_name(buffer.holds);
        let registers: Vec<String> = ids.iter().map(|&id| self.register(id)).collect();
        match ids.len() {
            1 => (format!(".{holds}"), registers.concat(), place),
            count => (format!(".v{count}.{holds}"), format!("{{{}}}", registers.join(", ")), place),
        }
    }
}
