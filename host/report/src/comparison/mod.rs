//! A comparison in words and as JSON.

pub(crate) mod conclusion;
pub(crate) mod curves;
mod json;
pub(crate) mod notes;
pub(crate) mod physics;
mod text;

use helixfit_study::compare::{Comparison, Row};
use helixfit_study::shifts::Verdict;
pub use json::comparison_json;
pub use notes::comparison_warnings;
pub use text::{comparison_text, quality_text};

use crate::vocabulary;

/// A comparison with its verdicts at one tolerance.
pub(crate) struct Judged<'a> {
    pub comparison: &'a Comparison,
    /// In σ.
    pub tolerance: f64,
    pub rows: Vec<(&'a Row, Verdict)>,
}

impl<'a> Judged<'a> {
    pub fn new(comparison: &'a Comparison, tolerance: f64) -> Self {
        let rows = comparison.rows.iter().map(|row| (row, comparison.verdict(row, tolerance)));
        Self { comparison, tolerance, rows: rows.collect() }
    }

    /// Plain `f64`, or the first table.
    pub fn reference(&self) -> &'a Row {
        &self.comparison.references[0]
    }

    /// The rows by their formulas, each set with its name. Tables are one set without a name.
    pub fn formulations(&self) -> Vec<(String, Vec<&(&'a Row, Verdict)>)> {
        let mut sets: Vec<(String, Vec<_>)> = Vec::new();
        for judged in &self.rows {
            let spec = self.comparison.spec_of(judged.0);
            let name = spec.map(|spec| vocabulary::formulation(spec.profile())).unwrap_or_default();
            match sets.iter_mut().find(|(known, _)| *known == name) {
                Some((_, rows)) => rows.push(judged),
                None => sets.push((name, vec![judged])),
            }
        }
        sets
    }

    /// Says which of `rows` imitate another project, if any does.
    pub fn imitation<'r>(&self, rows: impl IntoIterator<Item = &'r Row>) -> Option<String> {
        let specs: Vec<_> =
            rows.into_iter().filter_map(|row| self.comparison.spec_of(row)).collect();
        vocabulary::imitation(specs.iter().map(|spec| spec.profile()))
    }
}
