//! One track beside its reference, surface by surface.

use helixfit_core::parameters::NAMES;
use helixfit_model::detector::{ActsId, Detector, GeometryId, Shape};
use helixfit_model::fit::{Role, Status};
use helixfit_study::explain::{Course, Station};
use nalgebra::Vector5;

use super::twin;
use crate::text::{Table, paragraph, significant};
use crate::vocabulary::imitation;

/// What `explain --track` prints of a track in `detector`.
pub fn course_text(course: &Course, detector: &Detector) -> String {
    let Course { spec, event, id, status: [own, other], .. } = course;
    let mut sentences = vec![format!(
        "The status of track {event}:{id} is `{own}` with {spec}, and `{other}` with {}.",
        spec.reference()
    )];
    sentences.extend(twin(spec).into_iter().chain(imitation([spec.profile()])));
    let opening: String = sentences.iter().map(|sentence| paragraph(sentence)).collect();
    if course.stations.is_empty() {
        return opening + "It fails in navigation, before it is fitted on any surface.\n";
    }
    format!("{opening}\n{}\n{}", table(course, detector), paragraph(&ending(course, detector)))
}

/// A surface by its volume, its layer and where its centre lies.
pub(super) fn place(detector: &Detector, id: GeometryId) -> String {
    let Some(surface) = detector.surface(id) else { return format!("surface {id}") };
    // detray marks a module in the bits that ACTS keeps for boundaries. It has the volume in the
    // highest twelve, and no layers.
    let mut modules = detector.surfaces().iter().filter(|surface| surface.sensitive);
    let name = match ActsId::from(id) {
        _ if modules.any(|module| ActsId::from(module.id).boundary != 0) => {
            format!("volume {}", id.0 >> 52)
        }
        ActsId { volume: 0, layer: 0, .. } => format!("surface {id}"),
        ActsId { volume, layer, .. } => format!("volume {volume}, layer {layer}"),
    };
    let (r, z) = (surface.centre.xy().norm(), surface.centre.z);
    match surface.shape.whole() {
        Shape::Cylinder { radius, .. } => format!("{name}, r = {radius:.0} mm"),
        Shape::Disc { .. } => format!("{name}, z = {z:.0} mm"),
        _ => format!("{name}, r = {r:.0} mm, z = {z:.0} mm"),
    }
}

fn table(course: &Course, detector: &Detector) -> Table {
    let mut table = Table::new(&[
        ("", &["surface", "role"]),
        ("shift in σ, worst parameter", &["predicted", "filtered", "smoothed"]),
        ("χ² increment", &["spec", "f64"]),
        ("", &[""]),
    ]);
    let parting = course.parting();
    for (i, station) in course.stations.iter().enumerate() {
        let mut roles = station.role.map(Role::name).to_vec();
        roles.dedup();
        let shifts = [0, 1, 2].map(|k| largest(station.shifts.map(|all| all[k])));
        let chi2 = [0, 1].map(|k| match station.role[k] {
            Role::Measured => significant(station.chi2[k], 3),
            _ => "-".into(),
        });
        let mark = parting.filter(|&(at, _)| at == i).map(|_| "<- they part".to_owned());
        let names = [place(detector, station.surface), roles.join("/")];
        table.push(names.into_iter().chain(shifts).chain(chi2).chain(mark));
    }
    let perigee = ["perigee", "", "", ""].map(String::from);
    table.push(perigee.into_iter().chain([largest(course.perigee)]));
    table
}

fn ending(course: &Course, detector: &Detector) -> String {
    let Course { tolerance, status: [own, other], .. } = *course;
    match course.parting() {
        Some((i, _)) if course.stations[i].role[0] != course.stations[i].role[1] => {
            let Station { surface, role: [own, other], .. } = course.stations[i];
            format!(
                "The two fits first disagree on {} (geometry_id {surface}). Its role is `{}` with \
                 this spec, and `{}` with f64.",
                place(detector, surface),
                own.name(),
                other.name()
            )
        }
        Some((i, stage)) => {
            let id = course.stations[i].surface;
            format!(
                "The two fits first differ by more than {tolerance} σ in the {} state on {} \
                 (geometry_id {id}).",
                stage.name(),
                place(detector, id)
            )
        }
        None if own != other || course.perigee.is_some_and(|shift| shift.amax() > tolerance) => {
            "The two fits agree on every surface, and part on the way in to the perigee.".into()
        }
        None if own != Status::Ok => "The two fits agree as far as they get.".into(),
        None => format!("The two fits stay within {tolerance} σ of each other."),
    }
}

/// The largest of five shifts, with its parameter.
fn largest(shift: Option<Vector5<f64>>) -> String {
    let sizes = shift.iter().flatten().map(|x| x.abs()).zip(NAMES);
    let worst = sizes.max_by(|a, b| a.0.total_cmp(&b.0));
    worst.map_or("-".into(), |(size, name)| format!("  {} {name:>5}", significant(size, 2)))
}
