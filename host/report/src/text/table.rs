//! A table for a terminal, whose columns can share a heading.

use std::fmt;

use tabled::builder::Builder;
use tabled::settings::object::{Columns, Rows};
use tabled::settings::{Alignment, Padding, Span, Style};

/// The first column is set to the left, and the others to the right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Each heading, with the number of its columns.
    groups: Vec<(String, usize)>,
    rows: Vec<Vec<String>>,
    /// Whether the last column holds words, which are set to the left too.
    ends_in_words: bool,
}

impl Table {
    /// A table with these groups of columns, each with its heading, which may be empty.
    pub fn new(groups: &[(&str, &[&str])]) -> Self {
        let names = groups.iter().flat_map(|(_, names)| names.iter().map(|&name| name.into()));
        let groups = groups.iter().filter(|(_, names)| !names.is_empty());
        Self {
            groups: groups.map(|&(heading, names)| (heading.into(), names.len())).collect(),
            rows: vec![names.collect()],
            ends_in_words: false,
        }
    }

    /// The same with its last column set to the left.
    pub fn ending_in_words(self) -> Self {
        Self { ends_in_words: true, ..self }
    }

    /// Adds a row.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Its rows, the names of the columns first.
    pub fn rows(&self) -> &[Vec<String>] {
        &self.rows
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_headings = self.groups.iter().any(|(heading, _)| !heading.is_empty());
        let headings =
            self.groups.iter().flat_map(|(heading, width)| vec![heading.clone(); *width]);
        let headings = has_headings.then(|| headings.collect());
        let mut table = Builder::from_iter(headings.into_iter().chain(self.rows.clone())).build();

        let gap = |spaces| Padding::new(spaces, 0, 0, 0);
        table
            .with(Style::empty())
            .with(Alignment::right())
            .with(gap(2 - usize::from(has_headings)));
        if has_headings {
            let mut first = 0;
            for (_, width) in &self.groups {
                table.modify(Columns::one(first), gap(3));
                table.modify((0, first), Span::column(*width as isize));
                first += width;
            }
        }
        table.modify(Columns::first(), (Alignment::left(), gap(0)));
        if self.ends_in_words {
            table.modify(Columns::last(), (Alignment::left(), gap(3)));
        }
        if has_headings {
            table.modify(Rows::first(), Alignment::left());
        }
        table.to_string().lines().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
    }
}
