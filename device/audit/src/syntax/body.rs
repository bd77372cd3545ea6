//! The statements inside a function.

use super::lexer::{Lexer, is_word};
use super::{Instruction, Module, Operand, debug_info};
use crate::AuditError;

/// The instructions of the function `symbol`, whose opening brace has just been read.
pub fn parse<'a>(
    lexer: &mut Lexer<'a>,
    symbol: &str,
    module: &mut Module<'a>,
) -> Result<Vec<Instruction<'a>>, AuditError> {
    let end = format!("the end of `{symbol}`");
    let (mut instructions, mut latest, mut depth) = (Vec::new(), None, 1);
    while depth > 0 {
        let (token, line) = (lexer.take(&end)?, lexer.line());
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            ";" => {}
            ".loc" => latest = Some(debug_info::origin(lexer)?),
            ".section" => lexer.skip_past("}")?,
            ".file" => debug_info::file(lexer, module)?,
            ".version" | ".entry" | ".func" | "Fatbin" => return Err(lexer.cut_off(&end)),
            "@" if lexer.rest().starts_with("@DWARF") => lexer.skip_line(),
            "@" => {
                lexer.accept("!")?;
                lexer.word("a predicate")?;
            }
            _ if token.starts_with('.') => lexer.skip_past(";")?,
            _ if is_word(token) && lexer.accept(":")? => {}
            _ if token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                let (opcode, operands) = (opcode(lexer, token)?, operands(lexer, &end)?);
                instructions.push(Instruction { line, opcode, operands, origin: latest });
            }
            _ => return Err(lexer.unexpected("an instruction", token)),
        }
    }
    Ok(instructions)
}

/// The assembler allows blanks before a modifier, as in `add .f64`.
fn opcode(lexer: &mut Lexer<'_>, first: &str) -> Result<String, AuditError> {
    let mut opcode = first.to_owned();
    while lexer.peek()?.is_some_and(|token| token.starts_with('.')) {
        opcode += lexer.take("a modifier")?;
    }
    Ok(opcode)
}

/// Reads up to and including the semicolon.
fn operands<'a>(lexer: &mut Lexer<'a>, end: &str) -> Result<Vec<Operand<'a>>, AuditError> {
    let (mut operands, mut depth, mut after_operand) = (Vec::new(), 0, false);
    loop {
        let text = lexer.take(end)?;
        match text {
            ";" if depth == 0 => return Ok(operands),
            ";" => return Err(lexer.unexpected("a closing bracket", text)),
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => return Err(lexer.unexpected("`;`", text)),
            ")" | "]" | "}" => depth -= 1,
            _ if text.starts_with('.') || !is_word(text) => {}
            // Without this, a lost semicolon would hide the next instruction among the operands.
            _ if after_operand => return Err(lexer.unexpected("`,` or `;`", text)),
            _ => operands.push(Operand { text, nested: depth > 0 }),
        }
        after_operand = is_word(text) || matches!(text, "]" | "}");
    }
}
