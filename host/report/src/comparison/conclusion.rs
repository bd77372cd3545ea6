//! What a comparison means, in words.

use std::fmt;

use helixfit_core::profile::Profile;

use crate::text::{list, significant};
use helixfit_engine::backend::Spec;
use helixfit_study::compare::{Comparison, Row};
use helixfit_study::shifts::Verdict;

/// What a comparison means, as one paragraph.
pub fn conclusion(comparison: &Comparison, tolerance: f64) -> String {
    Conclusion::of(comparison, tolerance).to_string()
}

/// The same, in its parts.
pub(crate) struct Conclusion {
    /// The verdict in a sentence.
    pub headline: String,
    /// For each formulation, its name and what was found in it.
    pub findings: Vec<(String, String)>,
    /// Which tracks that holds for.
    pub coverage: String,
}

impl Conclusion {
    pub const UNTESTED: &str = "Navigation and track finding were not tested.";

    pub fn of(comparison: &Comparison, tolerance: f64) -> Self {
        let groups: Vec<Group> = comparison
            .formulations()
            .map(|(reference, rows)| Group {
                name: formulation(reference),
                rows: rows
                    .into_iter()
                    .map(|row| (row, comparison.verdict(row, tolerance)))
                    .collect(),
            })
            .collect();
        let is_open = groups.iter().all(|group| group.all("inconclusive"));
        let findings = groups.iter().filter(|_| !is_open);
        Self {
            headline: headline(&groups, tolerance),
            findings: findings
                .map(|group| (group.name.clone(), group.finding(tolerance)))
                .collect(),
            coverage: coverage(comparison),
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.headline)?;
        for (name, finding) in &self.findings {
            write!(f, "In the {name} formulation, {finding} ")?;
        }
        write!(f, "{} {}", self.coverage, Self::UNTESTED)
    }
}

/// The name of the formulation of a reference.
pub(crate) fn formulation(reference: &Row) -> String {
    reference.spec.split_once(':').map_or("stable", |(_, settings)| settings).into()
}

/// The rows of one formulation.
struct Group<'a> {
    name: String,
    rows: Vec<(&'a Row, Verdict)>,
}

fn headline(groups: &[Group], tolerance: f64) -> String {
    let rows: Vec<_> = groups.iter().flat_map(|group| &group.rows).collect();
    let count = |name| rows.iter().filter(|(_, verdict)| verdict.name() == name).count();
    let wholly = |name| -> Vec<_> {
        groups.iter().filter(|group| group.all(name)).map(|group| group.name.clone()).collect()
    };
    let (passed, within) = (count("pass"), format!("within {tolerance} σ of f64"));
    let (good, bad) = (wholly("pass"), wholly("fail"));
    match rows[..] {
        [] => "No backend was compared.".into(),
        [(_, Verdict::Inconclusive(reason)), ..] if count("inconclusive") == rows.len() => {
            format!("There is no verdict, since {reason}.")
        }
        [(row, Verdict::Pass)] => format!("{} stays {within}.", row.spec),
        [(row, _)] => format!("{} fails at a tolerance of {tolerance} σ.", row.spec),
        _ if passed == rows.len() => format!("Every backend stays {within}."),
        _ if count("fail") == rows.len() => {
            format!("Every backend fails at a tolerance of {tolerance} σ.")
        }
        _ if good.len() + bad.len() == groups.len() => format!(
            "Every backend tried stays {within} in the {}; none does in {}.",
            list(&good) + agree(&good, " formulation", " formulations"),
            bad.join(" or "),
        ),
        _ => {
            let stay = if passed == 1 { "stays" } else { "stay" };
            format!("{passed} of {} backends {stay} {within}.", rows.len())
        }
    }
}

const EXACT: &str = "exact f32";
const FAST: &str = "fast math";

/// What people call the arithmetic of a row, if they have a word for it.
fn plain_name(row: &Row) -> Option<&'static str> {
    let spec =
        row.spec.parse::<Spec>().ok().filter(|spec| spec.backend().name().ends_with("-f32"))?;
    let exact = spec.profile().formulation();
    let mut fast: Profile = exact;
    fast.apply("fast").ok()?;
    let names = [(exact, EXACT), (fast, FAST)];
    names.into_iter().find(|(profile, _)| profile == spec.profile()).map(|(_, name)| name)
}

impl Group<'_> {
    fn all(&self, name: &str) -> bool {
        self.rows.iter().all(|(_, verdict)| verdict.name() == name)
    }

    /// The rows worth a word, by name. Where exact `f32` and fast math are both there, they speak
    /// for the other rows that end as both do.
    fn spokesmen(&self) -> Vec<(&str, &Row, &Verdict)> {
        let verdict_on = |name| {
            let mut named = self.rows.iter().filter(|(row, _)| plain_name(row) == Some(name));
            let first = named.next()?.1.name();
            named.all(|(_, verdict)| verdict.name() == first).then_some(first)
        };
        let shared = verdict_on(EXACT).filter(|&exact| verdict_on(FAST) == Some(exact));
        let mut chosen: Vec<(&str, _, _)> = Vec::new();
        for (row, verdict) in &self.rows {
            let name = match plain_name(row).filter(|name| verdict_on(name).is_some()) {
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
        for (name, row, verdict) in self.spokesmen() {
            let shift = row.shifts.worst_p99().unwrap_or(0.0);
            let said = |verbs: [&str; 2], rest: &str| verbs.map(|verb| format!("{verb}{rest}"));
            let predicate = match (verdict, row.shifts.onset(tolerance)) {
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
            let subject = format!("{name} ({} σ)", significant(shift, 2));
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

fn agree<'a>(subjects: &[String], one: &'a str, many: &'a str) -> &'a str {
    if subjects.len() == 1 { one } else { many }
}
