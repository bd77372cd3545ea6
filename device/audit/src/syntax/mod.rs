//! As much of PTX's grammar as the audit needs: modules, functions, instructions, source lines.
//!
//! Opcodes and declarations are not checked against a list, so a newer PTX still reads.

mod body;
mod debug_info;
mod lexer;
mod module;

use std::collections::BTreeMap;

use super::{AuditError, FunctionKind};
use lexer::Lexer;

/// From one `.version` to the next, or to the next banner of `cuobjdump`.
#[derive(Default)]
pub struct Module<'a> {
    pub text: &'a str,
    pub line: u32,
    pub version: &'a str,
    pub target: &'a str,
    /// The paths that `.file` gives, by index.
    pub files: BTreeMap<u32, &'a str>,
    /// What each `.alias` stands for.
    pub aliases: BTreeMap<&'a str, &'a str>,
    /// The functions that have a body.
    pub functions: Vec<Function<'a>>,
}

pub struct Function<'a> {
    pub symbol: &'a str,
    pub kind: FunctionKind,
    pub instructions: Vec<Instruction<'a>>,
}

pub struct Instruction<'a> {
    pub line: u32,
    /// With its modifiers, as in `fma.rn.f32`.
    pub opcode: String,
    pub operands: Vec<Operand<'a>>,
    /// The latest `.loc` before it.
    pub origin: Option<Origin>,
}

/// A name or a number among an instruction's operands.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub text: &'a str,
    /// Whether it stands inside brackets of any kind.
    pub nested: bool,
}

/// What a `.loc` says.
#[derive(Clone, Copy)]
pub struct Origin {
    pub place: Place,
    pub inlined_at: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// A key of [`Module::files`].
    pub file: u32,
    pub line: u32,
}

impl<'a> Module<'a> {
    /// The symbols of its kernels.
    pub fn kernels(&self) -> impl Iterator<Item = &'a str> {
        self.functions.iter().filter(|f| f.kind == FunctionKind::Kernel).map(|f| f.symbol)
    }
}

impl Instruction<'_> {
    /// The opcode without its modifiers.
    pub fn operation(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    /// Whether the opcode has this modifier or type, given without its dot.
    pub fn has(&self, modifier: &str) -> bool {
        self.opcode.split('.').skip(1).any(|part| part == modifier)
    }

    pub fn operand(&self, index: usize) -> Option<&str> {
        self.operands.get(index).map(|operand| operand.text)
    }
}

/// The modules in `text`, of which at least one has code.
pub fn parse(text: &str) -> Result<Vec<Module<'_>>, AuditError> {
    let mut lexer = Lexer::new(text);
    let mut modules = Vec::new();
    loop {
        lexer.skip_banners()?;
        match lexer.peek() {
            Ok(Some(".version")) => modules.push(module::parse(&mut lexer)?),
            _ if modules.is_empty() => return Err(AuditError::NotPtx),
            // A module ends only at another, at a banner or at the end.
            _ => break,
        }
    }
    if modules.iter().all(|module| module.functions.is_empty()) {
        return Err(AuditError::NoCode);
    }
    Ok(modules)
}
