//! The standard library's functions in `f64`: the backend `f64`, and what errors are measured from.

use super::Function;

/// The results of `function`. One that it does not have is 0.
#[inline]
pub fn evaluate(function: Function, x: f64, y: f64) -> [f64; 2] {
    let only = match function {
        Function::SinCos => return x.sin_cos().into(),
        Function::Sin => x.sin(),
        Function::Cos => x.cos(),
        Function::Sqrt => x.sqrt(),
        Function::Rsqrt => x.sqrt().recip(),
        Function::Rcp => x.recip(),
        Function::Div => x / y,
        Function::Ln => x.ln(),
        Function::Log2 => x.log2(),
        Function::Exp2 => x.exp2(),
        Function::Tanh => x.tanh(),
        Function::Hypot => x.hypot(y),
        Function::NaiveHypot => x.mul_add(x, y * y).sqrt(),
        Function::Atan2 => x.atan2(y),
    };
    [only, 0.0]
}

/// What `function` is meant to give.
#[inline]
pub fn truth(function: Function, x: f64, y: f64) -> [f64; 2] {
    evaluate(if function == Function::NaiveHypot { Function::Hypot } else { function }, x, y)
}

/// [`evaluate`] over arrays, with the one NaN that the other backends give.
pub fn evaluate_all(function: Function, [x, y]: [&[f64]; 2], [first, second]: [&mut [f64]; 2]) {
    for ((&x, &y), (first, second)) in x.iter().zip(y).zip(first.iter_mut().zip(second)) {
        [*first, *second] = evaluate(function, x, y).map(|z| if z.is_nan() { f64::NAN } else { z });
    }
}
