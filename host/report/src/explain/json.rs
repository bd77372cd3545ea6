//! Explanations for scripts. `docs/explain.md` describes the fields.

use helixfit_core::parameters::NAMES;
use nalgebra::Vector5;
use serde_json::{Value, json};

use helixfit_model::detector::Detector;

use super::course::place;
use super::text::conclusion;
use helixfit_engine::fit::Role;
use helixfit_study::explain::{Cause, Course, Explanation, Stage, Suspect, Usage};

const FORMAT: u32 = 1;

/// The document of `explain --json`.
pub fn explanation_json(explanation: &Explanation) -> Value {
    let swaps = explanation.swaps.iter().map(
        |swap| json!({ "setting": swap.setting, "removes": swap.removes, "effect": swap.effect }),
    );
    let worst = explanation
        .worst
        .iter()
        .map(|(event, id, shift)| json!({ "track": format!("{event}:{id}"), "shift": shift }));
    let causes = |causes: &[Cause]| Value::from_iter(causes.iter().map(|c| cause(explanation, c)));
    json!({
        "format": FORMAT,
        "spec": explanation.spec.to_string(),
        "reference": explanation.spec.reference().to_string(),
        "tracks": explanation.tracks,
        "tolerance": explanation.tolerance,
        "verdict": explanation.verdict.name(),
        "reason": explanation.verdict.reason(),
        "conclusion": conclusion(explanation).join(" "),
        "whole": explanation.whole,
        "exact_functions": explanation.format,
        "sites": causes(&explanation.approximations),
        "all_parts": explanation.all_parts,
        "parts": causes(&explanation.parts),
        "swaps": Value::from_iter(swaps),
        "worst_tracks": Value::from_iter(worst),
    })
}

fn cause(explanation: &Explanation, Cause { suspect, alone, restored, .. }: &Cause) -> Value {
    let mut entry = json!({ "name": suspect.to_string(), "alone": alone, "restored": restored });
    if let Suspect::Calls(switch) = suspect {
        entry["site"] = switch.site.name().into();
        entry["family"] = switch.family.name().into();
        entry["calls"] = explanation.calls_of(*suspect).map(call).collect();
    }
    entry
}

fn call(Usage { call, range, .. }: &Usage) -> Value {
    let (file, line) = (call.place.file(), call.place.line());
    json!({ "function": call.function.name(), "range": range, "file": file, "line": line })
}

/// The document of `explain --track --json`.
pub fn course_json(course: &Course, detector: &Detector) -> Value {
    let stations = course.stations.iter().map(|station| {
        let mut entry = json!({
            "geometry_id": station.surface.to_string(),
            "place": place(detector, station.surface),
            "role": station.role.map(Role::name),
            "chi2": station.chi2,
        });
        for (name, stage) in Stage::NAMES {
            entry[name] = station.shifts.map(|all| by_parameter(&all[stage as usize])).into();
        }
        entry
    });
    let parting = course.parting().map(|(i, stage)| json!({ "surface": i, "stage": stage.name() }));
    json!({
        "format": FORMAT,
        "spec": course.spec.to_string(),
        "reference": course.spec.reference().to_string(),
        "track": format!("{}:{}", course.event, course.id),
        "tolerance": course.tolerance,
        "status": course.status.map(|status| status.name()),
        "surfaces": Value::from_iter(stations),
        "perigee": course.perigee.as_ref().map(by_parameter),
        "parting": parting,
    })
}

fn by_parameter(shift: &Vector5<f64>) -> Value {
    NAMES.into_iter().zip(shift.iter().copied()).collect()
}
