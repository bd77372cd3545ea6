//! Which rows appear in which plots, under which name and with which pen.

use helixfit_study::compare::Row;

use super::plot::{Marks, Pen, Series};
use crate::comparison::Judged;
use crate::comparison::curves::Curves;
use crate::vocabulary::arithmetic;

/// A row that never shifts by this many σ would only stretch the axes.
pub const NEGLIGIBLE: f64 = 1e-7;

/// With more lines than this, a plot across formulations shows only the worst of each.
const FEW: usize = 4;

/// The rows that have the same bits. They look the same in every plot.
#[derive(Clone)]
pub struct Line<'a> {
    /// Those of the first.
    pub curves: Curves<'a>,
    pub rows: Vec<&'a Row>,
    pub verdict: &'static str,
    /// Their arithmetic in words, unless they are tables.
    words: Option<String>,
    /// Whose formulas they imitate.
    note: Option<String>,
    pub pen: Pen,
}

impl<'a> Line<'a> {
    pub fn new(judged: &Judged<'a>, row: &'a Row, verdict: &'static str, pen: Pen) -> Self {
        let comparison = judged.comparison;
        let words = comparison.spec_of(row).map(|spec| arithmetic(&spec));
        let (curves, note) = (Curves { comparison, row }, judged.imitation([row]));
        Self { curves, rows: vec![row], verdict, words, note, pen }
    }

    pub fn series(&self, marks: Marks) -> Series {
        let specs = Vec::from_iter(self.rows.iter().map(|row| row.spec.as_str())).join(" = ");
        let words = self.words.as_ref().filter(|&words| *words != specs);
        let label = words.map_or(specs.clone(), |words| format!("{words} ({specs})"));
        Series { note: self.note.clone(), ..Series::new(label, self.pen, marks) }
    }

    /// The 99th percentile of the parameter that shifts most, in its worst bin of pT.
    pub fn worst_shift(&self) -> f64 {
        self.rows[0].shifts.worst_p99().unwrap_or(0.0)
    }

    fn is_negligible(&self) -> bool {
        let spreads = self.rows[0].shifts.by_pt.values();
        spreads.flat_map(|spread| &spread.size).all(|size| size.max() < Some(NEGLIGIBLE))
    }
}

/// Lines of one formulation that are few enough to share a plot.
pub struct Panel<'a> {
    /// Empty for tables.
    pub formulation: String,
    pub lines: Vec<Line<'a>>,
}

/// Every row of a comparison, as its plots show it.
pub struct Lines<'a> {
    pub all: Vec<Line<'a>>,
    /// Those whose shifts are plotted.
    pub panels: Vec<Panel<'a>>,
    /// The rows whose shifts are too small for that.
    pub negligible: Vec<&'a str>,
    /// The reference, then every line if they are few, or else the worst of each panel.
    pub leading: Vec<Line<'a>>,
}

impl<'a> Lines<'a> {
    pub fn of(judged: &Judged<'a>) -> Self {
        let sets = judged.formulations().into_iter().map(|(name, rows)| {
            let mut lines: Vec<Line> = Vec::new();
            for (row, verdict) in rows {
                match lines.iter_mut().find(|line| line.rows[0].has_the_bits_of(row)) {
                    Some(twin) => twin.rows.push(row),
                    None => lines.push(Line::new(judged, row, verdict.name(), Pen::Muted)),
                }
            }
            (name, lines)
        });
        let mut sets: Vec<_> = sets.collect();
        let any_matters =
            sets.iter().flat_map(|(_, lines)| lines).any(|line| !line.is_negligible());

        let (mut panels, mut negligible, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
        for (formulation, lines) in &mut sets {
            let (small, mut plotted): (Vec<_>, Vec<_>) =
                lines.iter_mut().partition(|line| any_matters && line.is_negligible());
            negligible
                .extend(small.iter().flat_map(|line| &line.rows).map(|&row| row.spec.as_str()));
            for lines in plotted.chunks_mut(Pen::COLOURS) {
                choose_pens(lines, panels.len(), &mut kinds);
                let lines = lines.iter().map(|line| Line::clone(line)).collect();
                panels.push(Panel { formulation: formulation.clone(), lines });
            }
        }

        let mut leading: Vec<_> = panels.iter().flat_map(|panel| &panel.lines).collect();
        if leading.len() > FEW {
            leading = panels.iter().filter_map(Panel::worst).take(Pen::COLOURS).collect();
        }
        let reference = Line::new(judged, judged.reference(), "reference", Pen::Ink);
        let leading = [reference].into_iter().chain(leading.into_iter().cloned()).collect();
        Self {
            all: sets.into_iter().flat_map(|(_, lines)| lines).collect(),
            panels,
            negligible,
            leading,
        }
    }
}

/// Gives one arithmetic one colour in every `panel`, as far as colours last. The `kinds` of
/// arithmetic that have one already stand in the order of their colours.
fn choose_pens(lines: &mut [&mut Line], panel: usize, kinds: &mut Vec<String>) {
    let mut taken = Vec::new();
    for line in lines {
        let kind = line.words.as_ref().unwrap_or(&line.rows[0].spec);
        let known = kinds.iter().position(|known| known == kind);
        let wish = known.unwrap_or(kinds.len());
        kinds.extend(known.is_none().then(|| kind.clone()));
        let free =
            (wish..).map(|index| index % Pen::COLOURS).find(|colour| !taken.contains(colour));
        let colour = free.expect("a panel has no more lines than there are colours");
        taken.push(colour);
        line.pen = Pen::Colour(panel * Pen::COLOURS + colour);
    }
}

impl<'a> Panel<'a> {
    /// The line that shifts most.
    fn worst(&self) -> Option<&Line<'a>> {
        let shifts = self.lines.iter().map(|line| (line.worst_shift(), line));
        shifts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, line)| line)
    }
}
