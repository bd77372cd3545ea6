//! Explanations for scripts. `docs/explain.md` describes the fields.

use helixfit_core::parameters::NAMES;
use nalgebra::Vector5;
use serde_json::{Value, json};

use super::{Cause, Course, Explanation, Stage, Suspect, Usage};
use helixfit_engine::fit::Role;

const FORMAT: u32 = 1;

impl Explanation {
    /// The document of `explain --json`.
    pub fn json(&self) -> Value {
        let swaps = self.swaps.iter().map(|swap| {
            json!({ "setting": swap.setting, "removes": swap.removes, "effect": swap.effect })
        });
        let worst = self
            .worst
            .iter()
            .map(|(event, id, shift)| json!({ "track": format!("{event}:{id}"), "shift": shift }));
        let causes = |causes: &[Cause]| Value::from_iter(causes.iter().map(|c| self.cause(c)));
        json!({
            "format": FORMAT,
            "spec": self.spec.to_string(),
            "reference": self.spec.reference().to_string(),
            "tracks": self.tracks,
            "tolerance": self.tolerance,
            "verdict": self.verdict.name(),
            "reason": self.verdict.reason(),
            "conclusion": self.conclusion(),
            "whole": self.whole,
            "exact_functions": self.format,
            "sites": causes(&self.approximations),
            "all_parts": self.all_parts,
            "parts": causes(&self.parts),
            "swaps": Value::from_iter(swaps),
            "worst_tracks": Value::from_iter(worst),
        })
    }

    fn cause(&self, Cause { suspect, alone, restored }: &Cause) -> Value {
        let mut entry =
            json!({ "name": suspect.to_string(), "alone": alone, "restored": restored });
        if let Suspect::Calls(switch) = suspect {
            entry["site"] = switch.site.name().into();
            entry["family"] = switch.family.name().into();
            entry["calls"] = self.calls_of(*suspect).map(call).collect();
        }
        entry
    }
}

fn call(Usage { call, range }: &Usage) -> Value {
    let (file, line) = (call.place.file(), call.place.line());
    json!({ "function": call.function.name(), "range": range, "file": file, "line": line })
}

impl Course {
    /// The document of `explain --track --json`.
    pub fn json(&self) -> Value {
        let stations = self.stations.iter().map(|station| {
            let mut entry = json!({
                "geometry_id": station.surface.to_string(),
                "role": station.role.map(Role::name),
                "chi2": station.chi2,
            });
            for (name, stage) in Stage::NAMES {
                entry[name] = station.shifts.map(|all| by_parameter(&all[stage as usize])).into();
            }
            entry
        });
        let parting =
            self.parting().map(|(i, stage)| json!({ "surface": i, "stage": stage.name() }));
        json!({
            "format": FORMAT,
            "spec": self.spec.to_string(),
            "reference": self.spec.reference().to_string(),
            "track": format!("{}:{}", self.event, self.id),
            "tolerance": self.tolerance,
            "status": self.status.map(|status| status.name()),
            "surfaces": Value::from_iter(stations),
            "perigee": self.perigee.as_ref().map(by_parameter),
            "parting": parting,
        })
    }
}

fn by_parameter(shift: &Vector5<f64>) -> Value {
    NAMES.into_iter().zip(shift.iter().copied()).collect()
}
