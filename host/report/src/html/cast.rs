//! Which rows appear in which plots, and with which pen.

use super::plot::{Marks, Pen, Series};
use crate::comparison::conclusion::formulation;
use helixfit_study::compare::{Comparison, Row};

/// A row that never shifts by this many σ would only stretch the axes.
pub const NEGLIGIBLE: f64 = 1e-7;

/// A row in a plot.
#[derive(Clone)]
pub struct Actor<'a> {
    pub row: &'a Row,
    /// Its spec, and those of the rows that gave the very same results.
    pub label: String,
    pub pen: Pen,
}

impl Actor<'_> {
    pub fn series(&self, marks: Marks) -> Series {
        Series::new(&self.label, self.pen, marks)
    }
}

/// Rows of one formulation that are few enough to share a plot.
pub struct Troupe<'a> {
    pub formulation: String,
    pub actors: Vec<Actor<'a>>,
}

/// The rows whose shifts are plotted, and those whose shifts are too small for it.
pub struct Cast<'a> {
    pub troupes: Vec<Troupe<'a>>,
    pub negligible: Vec<&'a str>,
}

/// The 99th percentile of the parameter that shifts most, in its worst bin of pT.
pub fn worst_shift(row: &Row) -> f64 {
    row.shifts.worst_p99().unwrap_or(0.0)
}

/// What is left of a spec without its place and its formulation.
fn arithmetic(row: &Row) -> Vec<&str> {
    let is_other = |word: &str| {
        let key = word.split('=').next().unwrap_or(word);
        ["cpu", "cuda", "textbook", "traccc", "stepper", "filter"].contains(&key)
    };
    row.spec.split(['-', ':', ',']).filter(|word| !is_other(word)).collect()
}

impl<'a> Cast<'a> {
    pub fn of(comparison: &'a Comparison) -> Self {
        let largest = |row: &Row| {
            row.shifts.overall().size.iter().filter_map(|size| size.max()).fold(0.0, f64::max)
        };
        let any_matters = comparison.rows.iter().any(|row| largest(row) >= NEGLIGIBLE);
        let (mut cast, mut kinds) = (Self { troupes: vec![], negligible: vec![] }, Vec::new());
        for (reference, rows) in comparison.formulations() {
            let mut actors: Vec<Actor> = Vec::new();
            for row in rows {
                if any_matters && largest(row) < NEGLIGIBLE {
                    cast.negligible.push(&row.spec);
                } else if let Some(twin) = actors.iter_mut().find(|a| a.row.shifts == row.shifts) {
                    twin.label += &format!(" = {}", row.spec);
                } else {
                    // One arithmetic has one colour in every formulation, as far as colours last.
                    let known = kinds.iter().position(|kind| *kind == arithmetic(row));
                    let wish = known.unwrap_or(kinds.len());
                    kinds.extend(known.is_none().then(|| arithmetic(row)));
                    let peers = &actors[actors.len() - actors.len() % Pen::COLOURS..];
                    let mut pens = (wish..).map(|index| Pen::Colour(index % Pen::COLOURS));
                    let free = pens.find(|&pen| peers.iter().all(|peer| peer.pen != pen));
                    let pen = free.expect("a troupe has fewer actors than there are colours");
                    actors.push(Actor { row, label: row.spec.clone(), pen });
                }
            }
            cast.troupes.extend(actors.chunks(Pen::COLOURS).map(|actors| Troupe {
                formulation: formulation(reference),
                actors: actors.to_vec(),
            }));
        }
        cast
    }

    /// `f64`, then every row if they are few, or else the one that shifts most in each formulation.
    pub fn leads(&self, comparison: &'a Comparison) -> Vec<Actor<'a>> {
        let mut leads: Vec<_> = self.troupes.iter().flat_map(|troupe| &troupe.actors).collect();
        if leads.len() > 4 {
            leads = self.troupes.iter().filter_map(Troupe::worst).take(Pen::COLOURS).collect();
        }
        let plain = &comparison.references[0];
        let leads = leads.into_iter().enumerate();
        let leads = leads.map(|(index, lead)| Actor { pen: Pen::Colour(index), ..lead.clone() });
        [Actor { row: plain, label: plain.spec.clone(), pen: Pen::Ink }]
            .into_iter()
            .chain(leads)
            .collect()
    }
}

impl<'a> Troupe<'a> {
    /// The one that shifts most.
    pub fn worst(&self) -> Option<&Actor<'a>> {
        let shifts = self.actors.iter().map(|actor| (worst_shift(actor.row), actor));
        shifts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, actor)| actor)
    }
}
