//! Cuts PTX into tokens, and drops comments and the banners of `cuobjdump`.

use crate::AuditError;

/// A position in the text. A token is a word, a string with its quotes, or one other character.
#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    line: u32,
}

/// Whether a token is a name, a number, an opcode or a directive.
pub fn is_word(token: &str) -> bool {
    token.starts_with(in_word)
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '%' | '.')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_start_matches('\u{feff}'), line: 1 }
    }

    /// The line of the token last read or looked at.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The text that is not yet read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// The next token, if there is one, left in place.
    pub fn peek(&mut self) -> Result<Option<&'a str>, AuditError> {
        self.skip_blanks()?;
        let length = match self.rest.chars().next() {
            None => return Ok(None),
            Some('"') => self.string_length()?,
            Some(c) if in_word(c) => self.word_length(),
            Some(c) => c.len_utf8(),
        };
        Ok(Some(&self.rest[..length]))
    }

    /// The next token. If there is none, the text was cut off before `missing`.
    pub fn take(&mut self, missing: &str) -> Result<&'a str, AuditError> {
        let token = self.peek()?.ok_or_else(|| self.cut_off(missing))?;
        self.rest = &self.rest[token.len()..];
        Ok(token)
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, token: &str) -> Result<bool, AuditError> {
        let found = self.peek()? == Some(token);
        if found {
            self.take(token)?;
        }
        Ok(found)
    }

    /// What `read` makes of the next token, which must be the thing `expected`.
    pub fn expect<T>(
        &mut self,
        expected: &'static str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, AuditError> {
        let token = self.take(expected)?;
        read(token).ok_or_else(|| self.unexpected(expected, token))
    }

    pub fn word(&mut self, expected: &'static str) -> Result<&'a str, AuditError> {
        self.expect(expected, |token| is_word(token).then_some(token))
    }

    pub fn number(&mut self, expected: &'static str) -> Result<u32, AuditError> {
        self.expect(expected, |token| token.parse().ok())
    }

    /// Drops tokens up to and including `end`.
    pub fn skip_past(&mut self, end: &str) -> Result<(), AuditError> {
        let missing = format!("a `{end}`");
        while self.take(&missing)? != end {}
        Ok(())
    }

    /// Drops the rest of the line.
    pub fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    /// Whether `cuobjdump`'s heading of an archive member or of an embedded file comes next.
    pub fn at_banner(&mut self) -> Result<bool, AuditError> {
        self.skip_blanks()?;
        Ok(self.rest.starts_with("Fatbin ") || self.rest.starts_with("member "))
    }

    /// From a banner, drops lines up to the next module.
    pub fn skip_banners(&mut self) -> Result<(), AuditError> {
        if !self.at_banner()? {
            return Ok(());
        }
        let mut announced = false;
        while !self.rest.starts_with(".version") {
            if announced && (self.rest.is_empty() || self.rest.starts_with("Fatbin ")) {
                return Err(self.cut_off("the module that `Fatbin ptx code` announces"));
            } else if self.rest.is_empty() {
                break;
            }
            announced |= self.rest.starts_with("Fatbin ptx");
            self.skip_line();
            self.skip_blanks()?;
        }
        Ok(())
    }

    pub fn cut_off(&self, missing: &str) -> AuditError {
        AuditError::CutOff { line: self.line, missing: missing.into() }
    }

    pub fn unexpected(&self, expected: &'static str, token: &str) -> AuditError {
        let found = token.chars().take(40).flat_map(char::escape_debug).collect();
        AuditError::Syntax { line: self.line, expected, found }
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.rest = rest;
    }

    fn skip_blanks(&mut self) -> Result<(), AuditError> {
        loop {
            // PTX saved from a C string ends in NUL.
            let text = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\0');
            self.advance(self.rest.len() - text.len());
            if text.starts_with("//") {
                self.skip_line();
            } else if let Some(comment) = text.strip_prefix("/*") {
                let length = comment.find("*/").ok_or_else(|| self.cut_off("a comment's `*/`"))?;
                self.advance(length + "/**/".len());
            } else {
                return Ok(());
            }
        }
    }

    /// A word runs through `::`, as in `ld.shared::cta.f64`, but stops at a label's colon.
    fn word_length(&self) -> usize {
        let mut tail = self.rest.trim_start_matches(in_word);
        while let Some(more) = tail.strip_prefix("::") {
            tail = more.trim_start_matches(in_word);
        }
        self.rest.len() - tail.len()
    }

    fn string_length(&self) -> Result<usize, AuditError> {
        let mut escaped = false;
        for (index, byte) in self.rest.bytes().enumerate().skip(1) {
            match byte {
                b'\n' => return Err(self.unexpected("a closing quote", &self.rest[..index])),
                b'"' if !escaped => return Ok(index + 1),
                _ => escaped = byte == b'\\' && !escaped,
            }
        }
        Err(self.cut_off("a closing quote"))
    }
}
