//! Who calls whom in a module.

use std::collections::{BTreeMap, BTreeSet};

use super::UnknownCall;
use super::names::demangled;
use super::syntax::{Instruction, Module};

/// The calls in one function's body.
#[derive(Default)]
pub struct Calls {
    /// Indices into the module's functions.
    pub known: BTreeSet<usize>,
    pub unknown: BTreeSet<UnknownCall>,
}

/// The calls of each function in `module`.
pub fn calls(module: &Module<'_>) -> Vec<Calls> {
    let index_of: BTreeMap<_, _> = module.functions.iter().map(|f| f.symbol).zip(0..).collect();
    let of_body = |body: &[Instruction<'_>]| {
        let mut calls = Calls::default();
        for call in body.iter().filter(|instruction| instruction.operation() == "call") {
            // `call (results), target, (arguments);` and, if indirect, a prototype or a list.
            let outside: Vec<_> = call.operands.iter().filter(|o| !o.nested).collect();
            if let [target] = outside[..] {
                let symbol = module.aliases.get(target.text).unwrap_or(&target.text);
                match index_of.get(symbol) {
                    Some(&index) => calls.known.insert(index),
                    None => calls.unknown.insert(UnknownCall::Extern { name: demangled(symbol) }),
                };
            } else {
                calls.unknown.insert(UnknownCall::Indirect { ptx_line: call.line });
            }
        }
        calls
    };
    module.functions.iter().map(|function| of_body(&function.instructions)).collect()
}

/// The functions in `start`, and all that they lead to through `callees`.
pub fn reach<Callees: IntoIterator<Item = usize>>(
    start: impl IntoIterator<Item = usize>,
    callees: impl Fn(usize) -> Callees,
) -> BTreeSet<usize> {
    let mut reached = BTreeSet::new();
    let mut pending: Vec<usize> = start.into_iter().collect();
    while let Some(function) = pending.pop() {
        if reached.insert(function) {
            pending.extend(callees(function));
        }
    }
    reached
}
