//! The statements at a module's top level.

use std::collections::BTreeSet;

use super::lexer::{Lexer, is_word};
use super::{Function, Module, body, debug_info};
use crate::{AuditError, FunctionKind};

/// Reads the module whose `.version` comes next.
pub fn parse<'a>(lexer: &mut Lexer<'a>) -> Result<Module<'a>, AuditError> {
    let (start, line) = (lexer.rest(), lexer.line());
    lexer.take("`.version`")?;
    let version = lexer.expect("a version", |token| token.parse::<f32>().ok().map(|_| token))?;
    lexer.expect("`.target`", |token| (token == ".target").then_some(()))?;
    let mut module = Module { line, version, target: target(lexer)?, ..Module::default() };

    let mut promised = Vec::new();
    while !lexer.at_banner()? && !matches!(lexer.peek()?, None | Some(".version")) {
        match lexer.take("a directive")? {
            ".target" => module.target = target(lexer)?,
            ".address_size" => _ = lexer.number("an address size")?,
            ".file" => debug_info::file(lexer, &mut module)?,
            ".loc" => _ = debug_info::origin(lexer)?,
            ".section" => lexer.skip_past("}")?,
            ".alias" => {
                let alias = lexer.word("an alias")?;
                lexer.accept(",")?;
                module.aliases.insert(alias, lexer.word("a function")?);
                lexer.skip_past(";")?;
            }
            "@" if lexer.rest().starts_with("@DWARF") => lexer.skip_line(),
            first if first.starts_with('.') => {
                promised.extend(declaration(lexer, first, &mut module)?)
            }
            other => return Err(lexer.unexpected("a directive", other)),
        }
    }
    module.text = &start[..start.len() - lexer.rest().len()];
    match first_missing(&module, &promised) {
        Some(missing) => Err(lexer.cut_off(&missing)),
        None => Ok(module),
    }
}

/// The architecture in a list such as `sm_75, debug`.
fn target<'a>(lexer: &mut Lexer<'a>) -> Result<&'a str, AuditError> {
    let mut target = lexer.word("an architecture")?;
    while lexer.accept(",")? {
        let option = lexer.word("a target option")?;
        if option.starts_with("sm_") {
            target = option;
        }
    }
    Ok(target)
}

/// Reads a variable, a prototype or a function. Returns the name of a prototype whose body this
/// module owes.
fn declaration<'a>(
    lexer: &mut Lexer<'a>,
    first: &'a str,
    module: &mut Module<'a>,
) -> Result<Option<&'a str>, AuditError> {
    let (mut token, mut external) = (first, false);
    let kind = loop {
        let has = |directive| token.split('.').skip(1).any(|part| part == directive);
        external |= has("extern");
        match token {
            ";" => return Ok(None),
            "=" => return lexer.skip_past(";").map(|()| None),
            "{" | "}" | ".version" => return Err(lexer.unexpected("`;`", token)),
            _ if token.starts_with('.') && has("entry") => break FunctionKind::Kernel,
            _ if token.starts_with('.') && has("func") => break FunctionKind::Function,
            _ => token = lexer.take("the end of a declaration")?,
        }
    };

    // The name is the first word outside parentheses that is no directive.
    let (mut name, mut depth) = (None, 0);
    loop {
        match (lexer.take("a function's body")?, name) {
            ("(", _) => depth += 1,
            (")", _) => depth -= 1,
            (".pragma", _) => lexer.skip_past(";")?,
            (";", Some(_)) if depth == 0 => return Ok(name.filter(|_| !external)),
            ("{", Some(symbol)) if depth == 0 => {
                let instructions = body::parse(lexer, symbol, module)?;
                module.functions.push(Function { symbol, kind, instructions });
                return Ok(None);
            }
            (token @ (";" | "{" | "}"), _) => {
                return Err(lexer.unexpected("a function's name and parameters", token));
            }
            (token, None) if depth == 0 && is_word(token) && !token.starts_with('.') => {
                name = Some(token);
            }
            _ => {}
        }
    }
}

/// A cut between two functions leaves good grammar. It shows only in what the rest refers to.
fn first_missing(module: &Module<'_>, promised: &[&str]) -> Option<String> {
    let defined: BTreeSet<_> =
        module.functions.iter().map(|f| f.symbol).chain(module.aliases.keys().copied()).collect();
    if let Some(symbol) = promised.iter().find(|symbol| !defined.contains(*symbol)) {
        return Some(format!("the body of `{symbol}`"));
    }
    (module.functions.iter())
        .flat_map(|function| &function.instructions)
        .filter_map(|instruction| instruction.origin)
        .find(|origin| !module.files.contains_key(&origin.place.file))
        .map(|origin| format!("the `.file {}` that a `.loc` refers to", origin.place.file))
}
