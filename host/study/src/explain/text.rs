//! Explanations for people.

use std::fmt;

use helixfit_core::parameters::NAMES;
use nalgebra::Vector5;

use super::{Cause, Course, Explanation, Suspect, Usage};
use crate::text::{Table, significant};
use crate::trial::Effect;
use helixfit_engine::fit::Role;
use helixfit_engine::{Spec, Status};

/// Two shifts within this factor of each other may differ by the luck of rounding alone.
const NOTICEABLE: f64 = 1.25;

impl Explanation {
    /// What it found, in a few sentences.
    pub fn conclusion(&self) -> String {
        let (whole, format) = (&self.whole, &self.format);
        let mut sentences = vec![format!(
            "{} moves {} by {} σ (p99) from {}.",
            self.spec,
            whole.parameter,
            sigmas(whole.shift),
            self.spec.reference()
        )];
        if let Some(first) = self.approximations.first() {
            sentences.push(if whole.shift > NOTICEABLE * format.shift {
                format!("Of the approximations, {} matters most: {}.", first.suspect, both(first))
            } else {
                "The approximations add little or nothing.".into()
            });
        }
        if let Some(first) = self.parts.first() {
            let name = if self.spec.backend().is_single() { "f32 itself" } else { "Rounding" };
            let cost = sigmas(format.shift);
            let (part, figures) = (first.suspect, both(first));
            sentences.push(format!("{name} costs {cost} σ, most in the {part}: {figures}."));
        }
        for swap in self.swaps.iter().filter(|swap| NOTICEABLE * swap.effect.shift < whole.shift) {
            let (removes, setting, left) = (swap.removes, swap.setting, sigmas(swap.effect.shift));
            sentences.push(format!("Without {removes} ({setting}), {left} σ is left."));
        }
        sentences.join(" ")
    }

    fn write_approximations(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let notes = |cause: &Cause| self.calls_of(cause.suspect).map(usage).collect();
        let (exact, whole) = (cell(&self.format), cell(&self.whole));
        writeln!(f, "\nWhat the approximations add. With none it is {exact}, with all {whole}.")?;
        write_causes(f, ["site", "function, |argument|, source"], &self.approximations, notes)
    }

    fn write_parts(&self, f: &mut fmt::Formatter<'_>, all: &Effect) -> fmt::Result {
        let notes = |cause: &Cause| match cause.suspect {
            Suspect::Rounding(part) => vec![part.purpose().to_owned()],
            _ => Vec::new(),
        };
        let (spec, all) = (&all.spec, cell(all));
        writeln!(f, "\nWhat the format costs, emulated as {spec}. With all parts it is {all}.")?;
        write_causes(f, ["part", ""], &self.parts, notes)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.conclusion().replace(". ", ".\n"))?;
        let (tracks, tolerance, verdict) = (self.tracks, self.tolerance, &self.verdict);
        let reason = verdict.reason().map(|reason| format!(": {reason}")).unwrap_or_default();
        writeln!(
            f,
            "On these {tracks} tracks, at {tolerance} σ, the verdict is {verdict}{reason}."
        )?;
        write_twin(f, &self.spec)?;

        if !self.approximations.is_empty() {
            self.write_approximations(f)?;
        }
        if let Some(all) = self.all_parts.as_ref().filter(|_| !self.parts.is_empty()) {
            self.write_parts(f, all)?;
        }
        if !self.swaps.is_empty() {
            let mut table = Table::new(&[("", &["without", "setting", "shift"])]);
            for swap in &self.swaps {
                table.push([swap.removes.to_owned(), swap.setting.to_owned(), cell(&swap.effect)]);
            }
            write!(f, "\nWith one formula changed, in the same arithmetic.\n{table}")?;
        }
        writeln!(f, "\nFigures are the p99 shift in σ at the perigee, for the worst parameter.")?;
        let worst = self.worst.iter().map(|&(event, id, shift)| match shift {
            f64::INFINITY => format!("{event}:{id} (lost)"),
            _ => format!("{event}:{id} ({} σ)", sigmas(shift)),
        });
        if !self.worst.is_empty() {
            writeln!(f, "The worst tracks, for --track: {}", Vec::from_iter(worst).join(", "))?;
        }
        Ok(())
    }
}

/// A table of `causes`, with each one's lines of `notes` to its right.
fn write_causes(
    f: &mut fmt::Formatter<'_>,
    [kind, heading]: [&str; 2],
    causes: &[Cause],
    notes: impl Fn(&Cause) -> Vec<String>,
) -> fmt::Result {
    let mut table = Table::new(&[("", &[kind, "alone", "restored"])]);
    for cause in causes {
        table.push([cause.suspect.to_string(), cell(&cause.alone), cell(&cause.restored)]);
    }
    let notes = [vec![heading.to_owned()]].into_iter().chain(causes.iter().map(notes));
    for (row, notes) in table.to_string().lines().zip(notes) {
        let indent = format!("\n{}", " ".repeat(row.chars().count() + 3));
        writeln!(f, "{}", format!("{row}   {}", notes.join(&indent)).trim_end())?;
    }
    Ok(())
}

fn write_twin(f: &mut fmt::Formatter<'_>, spec: &Spec) -> fmt::Result {
    if spec.backend().is_cuda() {
        let (card, cpu) = (spec.backend().name(), spec.backend().on_cpu().name());
        writeln!(f, "{card} was run as {cpu}, which has the same bits.")?;
    }
    Ok(())
}

fn usage(Usage { call, range }: &Usage) -> String {
    let (range, place) = (range.map(sigmas).join(" to "), call.place);
    format!("{:<7}{range:<20}{}:{}", call.function.name(), place.file(), place.line())
}

fn both(cause: &Cause) -> String {
    let [alone, restored] = [&cause.alone, &cause.restored].map(|effect| sigmas(effect.shift));
    format!("{alone} σ alone, and {restored} σ is left when it is restored")
}

fn cell(effect: &Effect) -> String {
    match effect.lost {
        0 => sigmas(effect.shift),
        lost => format!("{} ({lost} lost)", sigmas(effect.shift)),
    }
}

fn sigmas(x: f64) -> String {
    significant(x, 2)
}

impl fmt::Display for Course {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (spec, reference, [own, other]) = (&self.spec, self.spec.reference(), self.status);
        let track = format!("{}:{}", self.event, self.id);
        writeln!(f, "Track {track} is {own} with {spec}, and {other} with {reference}.")?;
        write_twin(f, spec)?;
        if self.stations.is_empty() {
            return writeln!(f, "It fails in navigation, before any backend sees it.");
        }

        let mut table = Table::new(&[
            ("", &["surface", "role"]),
            ("shift in σ, worst parameter", &["predicted", "filtered", "smoothed"]),
            ("χ² increment", &["spec", "f64"]),
            ("", &[""]),
        ]);
        let parting = self.parting();
        for (i, station) in self.stations.iter().enumerate() {
            let mut roles = station.role.map(Role::name).to_vec();
            roles.dedup();
            let shifts = [0, 1, 2].map(|k| largest(station.shifts.map(|all| all[k])));
            let chi2 = [0, 1].map(|k| match station.role[k] {
                Role::Measured => significant(station.chi2[k], 3),
                _ => "-".into(),
            });
            let mark = parting.filter(|&(at, _)| at == i).map(|_| "<- they part".to_owned());
            let names = [station.surface.to_string(), roles.join("/")];
            table.push(names.into_iter().chain(shifts).chain(chi2).chain(mark));
        }
        table.push(
            ["perigee", "", "", ""].map(String::from).into_iter().chain([largest(self.perigee)]),
        );
        writeln!(f, "\n{table}")?;

        let tolerance = self.tolerance;
        match parting {
            Some((i, stage)) => {
                let (surface, stage) = (self.stations[i].surface, stage.name());
                writeln!(
                    f,
                    "They part by over {tolerance} σ on surface {surface}, in the {stage} state."
                )
            }
            None if own != other || self.perigee.is_some_and(|shift| shift.amax() > tolerance) => {
                writeln!(f, "They agree on every surface, and part on the way in to the perigee.")
            }
            None if own != Status::Ok => writeln!(f, "They agree as far as they get."),
            None => writeln!(f, "They stay within {tolerance} σ of each other."),
        }
    }
}

/// The largest of five shifts, with its parameter.
fn largest(shift: Option<Vector5<f64>>) -> String {
    let sizes = shift.iter().flatten().map(|x| x.abs()).zip(NAMES);
    let worst = sizes.max_by(|a, b| a.0.total_cmp(&b.0));
    worst.map_or("-".into(), |(size, name)| format!("  {} {name:>5}", sigmas(size)))
}
