//! Signs that a map has other units than it was read with, or is not the detector's.

use helixfit_model::detector::Detector;
use helixfit_model::field::FieldMap;

use crate::notes;

/// No tracker's field lies outside this range, in tesla, unless it has none.
const PLAUSIBLE: [f64; 2] = [0.003, 12.0];

/// Warnings about `map` as the field of `detector`.
pub fn doubts_about_field(map: &FieldMap, detector: &Detector) -> Vec<String> {
    let mut doubts = Vec::new();
    let strongest = map.strongest();
    if strongest > PLAUSIBLE[1] {
        let unit = if strongest > 10.0 * PLAUSIBLE[1] { "gauss" } else { "kilogauss" };
        doubts.push(format!(
            "the field map reaches {strongest:.0} T, so its values look like {unit}; {}",
            notes::UNITS
        ));
    } else if strongest > 0.0 && strongest < PLAUSIBLE[0] {
        doubts.push(format!(
            "the field map reaches only {strongest:.1e} T, so its values look like ACTS's native GeV/(e·mm); {}",
            notes::UNITS
        ));
    }

    let modules = || detector.surfaces().iter().filter(|it| it.sensitive).map(|it| it.centre);
    let outside =
        |mm: f64| modules().filter(|centre| map.at((centre / mm).into()).is_none()).count();
    let (count, all) = (outside(1.0), modules().count());
    if count > 0 {
        let covers = |&(_, mm): &(&str, f64)| 10 * outside(mm) < count;
        let starts_at_0 = map.axes().last().is_some_and(|axis| axis.ends[0] == 0.0);
        let cause = match [("centimetres", 10.0), ("metres", 1000.0)].into_iter().find(covers) {
            Some((unit, _)) if 2 * count > all => {
                format!(", so its lengths look like {unit}; {}", notes::UNITS)
            }
            _ if starts_at_0 && modules().any(|centre| centre.z < 0.0) => {
                format!("; {}", notes::MIRROR)
            }
            _ => ", and tracks that reach them will fail".into(),
        };
        doubts.push(format!("{count} of {all} modules lie outside the field map{cause}"));
    }
    doubts
}
