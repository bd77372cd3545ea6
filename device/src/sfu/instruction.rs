//! The instructions of the special-function unit.

use std::fmt;

use helixfit_core::sfu;
use serde::Serialize;

/// An approximate `f32` instruction. It prints as PTX spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Instruction {
    /// 1/x
    Rcp,
    /// √x
    Sqrt,
    /// 1/√x
    Rsqrt,
    /// sin x
    Sin,
    /// cos x
    Cos,
    /// log₂ x
    Lg2,
    /// 2ˣ
    Ex2,
    /// tanh x
    Tanh,
}

impl Instruction {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Rcp,
        Self::Sqrt,
        Self::Rsqrt,
        Self::Sin,
        Self::Cos,
        Self::Lg2,
        Self::Ex2,
        Self::Tanh,
    ];

    /// The opcode without its modifiers, such as `rcp`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rcp => "rcp",
            Self::Sqrt => "sqrt",
            Self::Rsqrt => "rsqrt",
            Self::Sin => "sin",
            Self::Cos => "cos",
            Self::Lg2 => "lg2",
            Self::Ex2 => "ex2",
            Self::Tanh => "tanh",
        }
    }

    /// Its model on the CPU.
    pub fn model(self) -> fn(f32) -> f32 {
        match self {
            Self::Rcp => sfu::rcp,
            Self::Sqrt => sfu::sqrt,
            Self::Rsqrt => sfu::rsqrt,
            Self::Sin => sfu::sin,
            Self::Cos => sfu::cos,
            Self::Lg2 => sfu::lg2,
            Self::Ex2 => sfu::ex2,
            Self::Tanh => sfu::tanh,
        }
    }

    /// The lowest compute capability for which it can be probed; `tanh` came with 75.
    pub fn oldest_card(self) -> u32 {
        if self == Self::Tanh { 75 } else { 50 }
    }

    /// A module whose kernel `probe(results, first, step, count)` stores the result for the bit
    /// pattern `first + i·step` in `results[i]`.
    pub fn probe_ptx(self) -> String {
        let architecture = self.oldest_card();
        format!(
            "\
.version 7.0
.target sm_{architecture}
.address_size 64

.visible .entry probe(.param .u64 results, .param .u32 first, .param .u32 step, .param .u32 count)
{{
    .reg .pred %inside;
    .reg .b32 %block, %width, %thread, %i, %first, %step, %count, %x, %y;
    .reg .b64 %address;
    ld.param.u64 %address, [results];
    ld.param.u32 %first, [first];
    ld.param.u32 %step, [step];
    ld.param.u32 %count, [count];
    mov.u32 %block, %ctaid.x;
    mov.u32 %width, %ntid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %i, %block, %width, %thread;
    mad.lo.u32 %x, %i, %step, %first;
    {self} %y, %x;
    cvta.to.global.u64 %address, %address;
    mad.wide.u32 %address, %i, 4, %address;
    setp.lt.u32 %inside, %i, %count;
    @%inside st.global.b32 [%address], %y;
    ret;
}}
"
        )
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ftz = if *self == Self::Tanh { "" } else { ".ftz" };
        f.pad(&format!("{}.approx{ftz}.f32", self.name()))
    }
}
