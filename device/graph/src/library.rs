//! The tracer's elementary functions: our own, step by step, or calls for another compiler to fill.

use helixfit_core::algebra::{Float, Functions, Real};
use helixfit_core::elementary::Own;

use super::{Op, Tracer};

/// A function of C's mathematical library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Call {
    Sin,
    Cos,
    Atan2,
    Log,
    Tanh,
}

impl Call {
    /// Its value by the standard library, which need not have the bits of a card's.
    pub(super) fn evaluate(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Atan2 => a.atan2(b),
            Self::Log => a.ln(),
            Self::Tanh => a.tanh(),
        }
    }
}

impl<F: Float> Tracer<'_, F> {
    /// From here on, records each elementary function as a [`Call`]. Such a program can be printed
    /// as CUDA C++, but not as PTX.
    pub fn call_library(self) {
        self.tape.borrow_mut().calls_library = true;
    }

    /// The call, if this program makes calls.
    fn call(call: Call, a: Real<Self>, b: Real<Self>) -> Option<Real<Self>> {
        let t = a.algebra();
        let wanted = t.tape.borrow().calls_library;
        wanted.then(|| t.as_real(t.op(Op::Call(call, a.value(), b.value()))))
    }
}

impl<F: Float> Functions<Self> for Tracer<'_, F> {
    fn sin_cos(x: Real<Self>) -> (Real<Self>, Real<Self>) {
        let calls = Self::call(Call::Sin, x, x).zip(Self::call(Call::Cos, x, x));
        calls.unwrap_or_else(|| Own::sin_cos(x))
    }

    fn atan2(y: Real<Self>, x: Real<Self>) -> Real<Self> {
        Self::call(Call::Atan2, y, x).unwrap_or_else(|| Own::atan2(y, x))
    }

    fn ln(x: Real<Self>) -> Real<Self> {
        Self::call(Call::Log, x, x).unwrap_or_else(|| Own::ln(x))
    }

    fn tanh(x: Real<Self>) -> Real<Self> {
        Self::call(Call::Tanh, x, x).unwrap_or_else(|| Own::tanh(x))
    }
}
