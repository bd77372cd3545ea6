//! Sentences for a terminal.

/// Prose is wrapped to this many columns.
const WIDTH: usize = 100;

/// `text` after `lead`, with its later lines indented.
pub fn wrapped(lead: &str, indent: usize, text: &str) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(text, options) + "\n"
}

/// `text` in lines that fit.
pub fn paragraph(text: &str) -> String {
    wrapped("", 0, text)
}

/// "a, b and c"
pub fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
