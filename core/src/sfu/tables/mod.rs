//! The unit's coefficients, solved from a card's outputs by `tools/sfu/solve.py`.

mod ex2;
mod lg2;
mod rcp;
mod rsqrt;
mod sin;
mod sqrt;
mod tanh;

pub use self::{ex2::EX2, lg2::LG2, rcp::RCP, rsqrt::RSQRT, sin::SIN, sqrt::SQRT, tanh::TANH};
