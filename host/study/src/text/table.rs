//! A table for a terminal, whose columns can share a heading.

use std::fmt;

/// The first column is set to the left, and the others to the right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Each heading over several columns, with the first of them.
    groups: Vec<(usize, String)>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these groups of columns, each with its heading, which may be empty.
    pub fn new(groups: &[(&str, &[&str])]) -> Self {
        let (mut table, mut names) = (Self::default(), Vec::new());
        for (heading, columns) in groups {
            table.groups.push((names.len(), (*heading).to_owned()));
            names.extend(columns.iter().map(|&name| name.to_owned()));
        }
        table.push(names);
        table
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
        let length = |text: &String| text.chars().count();
        let width = |column| self.rows.iter().filter_map(|row| row.get(column)).map(length).max();
        let widths: Vec<usize> = (0..).map_while(width).collect();
        let gap = |column| match self.groups.iter().any(|(first, _)| *first == column) {
            _ if column == 0 => 0,
            true => 3,
            false if self.groups.len() == 1 => 2,
            false => 1,
        };

        let mut headings = String::new();
        for (first, heading) in self.groups.iter().filter(|(_, heading)| !heading.is_empty()) {
            let start =
                (0..*first).map(|column| gap(column) + widths[column]).sum::<usize>() + gap(*first);
            headings += &" ".repeat(start.saturating_sub(length(&headings)).max(1));
            headings += heading;
        }
        if !headings.is_empty() {
            writeln!(f, "{headings}")?;
        }
        for row in &self.rows {
            let cells =
                row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                    0 => format!("{cell:<width$}"),
                    _ => format!("{cell:>0$}", gap(column) + width),
                });
            writeln!(f, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
