//! What a comparison means, in words.

use std::fmt;

use helixfit_core::algebra::Widths;
use helixfit_core::profile::RouteKind;
use helixfit_engine::Spec;
use helixfit_study::compare::{Comparison, Place, Row};
use helixfit_study::shifts::Verdict;

use super::Judged;
use crate::text::{list, significant};
use crate::vocabulary::{self, EXACT, FAST};

/// What a comparison means, in its parts. It prints as one paragraph.
pub(crate) struct Conclusion {
    /// The verdict in a sentence.
    pub headline: String,
    /// For each formulation or table, its name and what was found in it.
    pub findings: Vec<(String, String)>,
    /// What must be known beside the verdict.
    pub caveats: Vec<String>,
    /// Which tracks that holds for.
    pub coverage: String,
    /// What it says nothing of.
    pub untested: String,
    is_of_tables: bool,
}

impl Conclusion {
    pub fn of(judged: &Judged) -> Self {
        let Judged { comparison, tolerance, .. } = *judged;
        let groups =
            judged.formulations().into_iter().map(|(name, rows)| Group { comparison, name, rows });
        let groups: Vec<_> = groups.collect();
        let findings = match comparison.tables {
            _ if groups.iter().all(|group| group.all("inconclusive")) => Vec::new(),
            Some(_) => {
                let rows = judged.rows.iter();
                rows.map(|(row, it)| (row.spec.clone(), on_table(row, it, tolerance))).collect()
            }
            None => {
                groups.iter().map(|group| (group.name.clone(), group.finding(tolerance))).collect()
            }
        };
        let truth = judged.reference().quality.disagreement_with_truth().map(|how| {
            format!(
                "The reference disagrees with the truth: {how}. The verdict is on the shifts alone."
            )
        });
        Self {
            headline: headline(judged, &groups),
            findings,
            caveats: truth.into_iter().chain(judged.imitation(&comparison.rows)).collect(),
            coverage: coverage(comparison),
            untested: match comparison.tables {
                Some(Place::Perigee) => "The fits were compared at the perigee.".into(),
                Some(Place::First) => {
                    "The fits were compared on their first measured surface.".into()
                }
                None => untested(comparison),
            },
            is_of_tables: comparison.tables.is_some(),
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.headline)?;
        for (name, finding) in &self.findings {
            match self.is_of_tables {
                true => write!(f, "{name}: {finding} ")?,
                false => write!(f, "In the {name} formulation, {finding} ")?,
            }
        }
        self.caveats.iter().try_for_each(|caveat| write!(f, "{caveat} "))?;
        write!(f, "{} {}", self.coverage, self.untested)
    }
}

/// The rows of one formulation.
struct Group<'a> {
    comparison: &'a Comparison,
    name: String,
    rows: Vec<&'a (&'a Row, Verdict)>,
}

/// Why a row can pass with a 99th percentile beyond the tolerance.
const TOO_FEW: &str = "only because too few tracks show that shift";

/// Whether a row passes although a thin bin of pT is beyond the `tolerance`.
fn passes_for_want_of_tracks(row: &Row, verdict: &Verdict, tolerance: f64) -> bool {
    *verdict == Verdict::Pass && row.shifts.worst_p99().is_some_and(|shift| shift > tolerance)
}

fn on_table(row: &Row, verdict: &Verdict, tolerance: f64) -> String {
    let shift = significant(row.shifts.worst_p99().unwrap_or(0.0), 2);
    match verdict {
        _ if passes_for_want_of_tracks(row, verdict, tolerance) => {
            format!("it shifts by {shift} σ in one bin of pT, and passes {TOO_FEW}.")
        }
        Verdict::Pass => {
            format!("it matches the reference, with 99% of its tracks within {shift} σ.")
        }
        Verdict::Fail(reason) => format!("it fails, since {reason}."),
        Verdict::Inconclusive(reason) => format!("there is no verdict, since {reason}."),
    }
}

fn headline(judged: &Judged, groups: &[Group]) -> String {
    let (tolerance, rows) = (judged.tolerance, Vec::from_iter(&judged.rows));
    let kind = if judged.comparison.tables.is_some() { "table" } else { "backend" };
    let count = |name| rows.iter().filter(|(_, verdict)| verdict.name() == name).count();
    let wholly = |name| -> Vec<_> {
        groups.iter().filter(|group| group.all(name)).map(|group| group.name.clone()).collect()
    };
    let is_unsure = rows.iter().any(|(row, it)| passes_for_want_of_tracks(row, it, tolerance));
    let [stays, stay] = match is_unsure {
        true => ["passes", "pass"].map(|verb| format!("{verb} at a tolerance of {tolerance} σ")),
        false => ["stays", "stay"]
            .map(|verb| format!("{verb} within {tolerance} σ of {}", judged.reference().spec)),
    };
    let passed = count("pass");
    let (good, bad) = (wholly("pass"), wholly("fail"));
    match rows[..] {
        [] => format!("No {kind} was compared."),
        [(_, Verdict::Inconclusive(reason)), ..] if count("inconclusive") == rows.len() => {
            format!("There is no verdict, since {reason}.")
        }
        [(row, Verdict::Pass)] => format!("{} {stays}.", row.spec),
        [(row, _)] => format!("{} fails at a tolerance of {tolerance} σ.", row.spec),
        _ if passed == rows.len() => format!("Every {kind} {stays}."),
        _ if count("fail") == rows.len() => {
            format!("Every {kind} fails at a tolerance of {tolerance} σ.")
        }
        _ if good.len() + bad.len() == groups.len() => format!(
            "Every {kind} tried {stays} in the {}; none does in our {} formulation.",
            list(&good) + agree(&good, " formulation", " formulations"),
            bad.join(" or "),
        ),
        _ => {
            let stay = if passed == 1 { stays } else { stay };
            format!("{passed} of {} {kind}s {stay}.", rows.len())
        }
    }
}

impl Group<'_> {
    fn all(&self, name: &str) -> bool {
        self.rows.iter().all(|(_, verdict)| verdict.name() == name)
    }

    /// What people call the arithmetic of a row, if they have a word for it.
    fn plain_name(&self, row: &Row) -> Option<&'static str> {
        let name = vocabulary::arithmetic(&self.comparison.spec_of(row)?);
        [EXACT, FAST].into_iter().find(|&plain| plain == name)
    }

    /// The rows worth a word, by name. Where exact `f32` and fast math are both there, they speak
    /// for the other rows that end as both do.
    fn representatives(&self) -> Vec<(&str, &Row, &Verdict)> {
        let verdict_on = |name| {
            let mut named = self.rows.iter().filter(|(row, _)| self.plain_name(row) == Some(name));
            let first = named.next()?.1.name();
            named.all(|(_, verdict)| verdict.name() == first).then_some(first)
        };
        let shared = verdict_on(EXACT).filter(|&exact| verdict_on(FAST) == Some(exact));
        let mut chosen: Vec<(&str, _, _)> = Vec::new();
        for &(row, verdict) in &self.rows {
            let name = match self.plain_name(row).filter(|name| verdict_on(name).is_some()) {
                Some(name) => name,
                None if shared == Some(verdict.name()) => continue,
                None => &row.spec,
            };
            if chosen.iter().all(|(known, ..)| *known != name) {
                chosen.push((name, *row, verdict));
            }
        }
        chosen
    }

    fn finding(&self, tolerance: f64) -> String {
        // Those of which the same is to be said share a clause.
        let mut clauses: Vec<(Vec<String>, [String; 2])> = Vec::new();
        for (name, row, verdict) in self.representatives() {
            let shift = row.shifts.worst_p99().unwrap_or(0.0);
            let said = |verbs: [&str; 2], rest: &str| verbs.map(|verb| format!("{verb}{rest}"));
            let predicate = match (verdict, row.shifts.onset(tolerance)) {
                _ if passes_for_want_of_tracks(row, verdict, tolerance) => {
                    said(["passes", "pass"], &format!(" {TOO_FEW}"))
                }
                (Verdict::Pass, _) => said(["matches", "match"], " f64"),
                (Verdict::Inconclusive(reason), _) => {
                    return format!("there is no verdict, since {reason}.");
                }
                (Verdict::Fail(reason), _) if shift <= tolerance => {
                    said(["fails", "fail"], &format!(", since {reason}"))
                }
                (_, Some(pt)) => said(["fails", "fail"], &format!(" from {pt} GeV up")),
                (_, None) => said(["fails", "fail"], ""),
            };
            let subject = match row.shifts.worst_p99() {
                Some(shift) => format!("{name} ({} σ)", significant(shift, 2)),
                None => name.to_owned(),
            };
            match clauses.iter_mut().find(|(_, known)| *known == predicate) {
                Some((subjects, _)) => subjects.push(subject),
                None => clauses.push((vec![subject], predicate)),
            }
        }
        let clauses = clauses
            .iter()
            .map(|(who, [one, many])| format!("{} {}", list(who), agree(who, one, many)));
        clauses.collect::<Vec<_>>().join("; ") + "."
    }
}

fn coverage(comparison: &Comparison) -> String {
    let range = comparison.floor.shifts.pt_range.map(|range| range.map(|pt| significant(pt, 2)));
    let covered = match range {
        Some([low, high]) if low == high => format!(" with a pT of {low} GeV"),
        Some([low, high]) => format!(" with pT from {low} to {high} GeV"),
        None => String::new(),
    };
    let plural = if comparison.tracks == 1 { "" } else { "s" };
    format!("This covers {} track{plural}{covered}.", comparison.tracks)
}

/// A row seeds and navigates in its own arithmetic, unless `f64` does that for it.
fn untested(comparison: &Comparison) -> String {
    let is_routed_for = |spec: Spec| {
        spec.profile().route == RouteKind::F64
            || spec.widths().is_some_and(|it| it != Widths::DOUBLE)
    };
    let rows =
        comparison.rows.iter().filter(|row| comparison.spec_of(row).is_some_and(is_routed_for));
    let names = Vec::from_iter(rows.map(|row| &row.spec));
    match names.len() {
        _ if comparison.is_of_format_1 => "Navigation and track finding were not tested.".into(),
        0 => "Seeding and navigation ran in each backend's own arithmetic. Track finding was not tested.".into(),
        all if all == comparison.rows.len() => "Seeding and navigation ran in f64, so they were not tested. Nor was track finding.".into(),
        _ => format!("Seeding and navigation ran in f64 for {}, so they were not tested there. Track finding was not tested.", list(&names)),
    }
}

fn agree<'a>(subjects: &[String], one: &'a str, many: &'a str) -> &'a str {
    if subjects.len() == 1 { one } else { many }
}
