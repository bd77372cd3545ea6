//! C++ symbols as their authors wrote them.

use cpp_demangle::{DemangleOptions, Symbol};

/// `fit::step<float>` for `_ZN3fit4stepIfEEvPT_`. Any other symbol is its own name.
pub fn demangled(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    let mangled = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()).flatten();
    mangled.and_then(|name| name.demangle(&options).ok()).unwrap_or_else(|| symbol.into())
}
