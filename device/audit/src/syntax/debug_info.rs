//! `.file` and `.loc`, which may stand inside a function or between two.

use super::lexer::Lexer;
use super::{Module, Origin, Place};
use crate::AuditError;

/// Bytes in a path, as on Linux. Each finding holds a copy.
const LONGEST_PATH: usize = 4096;

/// The rest of `.file 1 "name", timestamp, size`. LLVM may put a folder before the name.
pub fn file<'a>(lexer: &mut Lexer<'a>, module: &mut Module<'a>) -> Result<(), AuditError> {
    let unquote = |token: &'a str| token.strip_prefix('"')?.strip_suffix('"');
    let index = lexer.number("a file's index")?;
    let mut path = lexer.expect("a file's name", unquote)?;
    if lexer.peek()?.and_then(unquote).is_some() {
        path = lexer.expect("a file's name", unquote)?;
    }
    if path.len() > LONGEST_PATH {
        return Err(lexer.unexpected("a file's name of at most 4096 bytes", path));
    }
    while lexer.accept(",")? {
        lexer.word("a file's time or size")?;
    }
    module.files.insert(index, path);
    Ok(())
}

/// The rest of `.loc 1 10 5, function_name LABEL + 4, inlined_at 1 14 5`.
pub fn origin(lexer: &mut Lexer<'_>) -> Result<Origin, AuditError> {
    let mut origin = Origin { place: place(lexer)?, inlined_at: None };
    while lexer.accept(",")? {
        if lexer.word("`function_name` or `inlined_at`")? == "inlined_at" {
            origin.inlined_at = Some(place(lexer)?);
        } else {
            lexer.word("a label")?;
            if lexer.accept("+")? {
                lexer.word("an offset")?;
            }
        }
    }
    Ok(origin)
}

fn place(lexer: &mut Lexer<'_>) -> Result<Place, AuditError> {
    let place = Place { file: lexer.number("a file's index")?, line: lexer.number("a line")? };
    lexer.number("a column")?;
    Ok(place)
}
