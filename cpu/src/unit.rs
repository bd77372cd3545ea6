//! Which vector instructions this processor has.

use std::fmt;

/// A wish for an instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Simd {
    /// The widest that there is.
    #[default]
    Auto,
    /// None.
    Scalar,
    /// AVX2 with FMA.
    Avx2,
    /// AVX-512.
    Avx512,
    /// Arm's NEON.
    Neon,
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Unit(pub(crate) Token);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

/// An instruction set that this processor lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this processor has no {0}; use simd=auto, which gives the same bits")]
pub struct Unsupported(pub Simd);

impl Simd {
    /// Each wish, with its name in a spec.
    pub const NAMES: [(&str, Self); 5] = [
        ("auto", Self::Auto),
        ("scalar", Self::Scalar),
        ("avx2", Self::Avx2),
        ("avx512", Self::Avx512),
        ("neon", Self::Neon),
    ];

    /// The instruction sets of this processor, from scalar to the widest.
    pub fn available() -> Vec<Unit> {
        let tokens = [
            Some(Token::Scalar),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Token::Avx512),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Token::Neon),
        ];
        tokens.into_iter().flatten().map(Unit).collect()
    }

    /// The instruction set that grants this wish.
    pub fn unit(self) -> Result<Unit, Unsupported> {
        let granted = |unit: &Unit| self == Self::Auto || unit.simd() == self;
        Self::available().into_iter().rfind(granted).ok_or(Unsupported(self))
    }
}

impl Unit {
    /// The wish that names it.
    pub fn simd(self) -> Simd {
        match self.0 {
            Token::Scalar => Simd::Scalar,
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => Simd::Avx2,
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => Simd::Avx512,
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => Simd::Neon,
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].0)
    }
}
