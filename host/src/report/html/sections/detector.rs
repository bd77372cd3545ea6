//! The detector, with the tracks that moved most.

use maud::html;

use super::{Report, SYMBOLS, Section};
use crate::compare::{MovedTrack, Segment};
use crate::report::html::plot::{Axis, Chart, Marks, Pen, Point, Series, figure};
use crate::report::significant;

/// The track's name, as `explain --track` takes it.
fn name(track: &MovedTrack) -> String {
    format!("{}:{}", track.event, track.id)
}

pub(super) fn worst_tracks(report: &Report) -> Section {
    let rows = report.comparison.rows.iter();
    let mut moved: Vec<_> = rows
        .flat_map(|row| row.details.worst.tracks().iter().map(move |track| (row, track)))
        .collect();
    moved.sort_by(|a, b| b.1.shift.total_cmp(&a.1.shift));
    let mut tracks: Vec<&MovedTrack> = Vec::new();
    for (_, track) in moved {
        if tracks.len() < Pen::COLOURS && tracks.iter().all(|known| name(known) != name(track)) {
            tracks.push(track);
        }
    }

    let drawing = &report.comparison.drawing;
    let charts = [
        view("r-z", ["z [mm]", "r [mm]"], &drawing.rz, &tracks, |[x, y, z]| [z, x.hypot(y)], 640.0),
        view("x-y", ["x [mm]", "y [mm]"], &drawing.xy, &tracks, |[x, y, _]| [x, y], 300.0),
    ];
    let body = html! {
        @if !drawing.rz.is_empty() {
            .views { (figure("The tracks that moved most", &charts)) }
            .scroll { table.plain {
                thead { tr {
                    th.left { "backend" } th { "its worst track" } th { "pT [GeV]" } th { "η" }
                    th { "parameter" } th { "shift [σ]" }
                } }
                tbody { @for row in &report.comparison.rows {
                    @if let Some(track) = row.details.worst.tracks().first() { tr {
                        th.left { code { (row.spec) } }
                        td { code { (name(track)) } }
                        td { (significant(track.pt, 3)) }
                        td { (format!("{:.2}", track.eta).replace('-', "−")) }
                        td { (SYMBOLS.get(track.parameter).unwrap_or(&"")) }
                        td { (significant(track.shift, 2)) }
                    } }
                } }
            } }
        }
    };
    let guide = "The tracks with the largest shifts on any backend, as f64's helix from the perigee \
        with their measurements. They are named EVENT:ID; helixfit explain -b SPEC --track EVENT:ID \
        follows one step by step."
        .into();
    Section { id: "tracks", heading: "Worst tracks", guide, body }
}

/// One projection, in a frame of this `width`, with one scale on both axes.
fn view(
    title: &str,
    labels: [&str; 2],
    modules: &[Segment],
    tracks: &[&MovedTrack],
    project: fn([f64; 3]) -> [f64; 2],
    width: f64,
) -> Chart {
    let frame = [width, 300.0];
    let outline: Vec<Vec<_>> =
        modules.iter().map(|segment| segment.map(|end| end.map(f64::from)).into()).collect();
    let corners = || outline.iter().flatten().chain([&[0.0; 2]]);
    let ends = [0, 1].map(|k| Axis::linear("", corners().map(|corner| corner[k])).ends);
    let scale =
        [0, 1].map(|k| (ends[k][1] - ends[k][0]) / frame[k]).into_iter().fold(0.0, f64::max);
    let [x, y] = [0, 1].map(|k| {
        let (middle, span) = (ends[k][0].midpoint(ends[k][1]), scale * frame[k]);
        let low = if labels[k].starts_with('r') { 0.0 } else { middle - 0.5 * span };
        Axis::between(labels[k], [low, low + span])
    });

    let mut series = vec![Series::new("modules", Pen::Muted, Marks::Lines(outline))];
    for (pen, track) in (0..).map(Pen::Colour).zip(tracks) {
        let place = |point: &[f32; 3]| project(point.map(f64::from));
        let path: Vec<_> = track.path.iter().map(place).collect();
        let hits = track.hits.iter().map(place).map(|[x, y]| Point::new(x, y, 0.0));
        let label = format!("{} ({} σ)", name(track), significant(track.shift, 2));
        let tag = path.last().map(|&end| (end, name(track)));
        series.extend([
            Series::line("", pen, path),
            Series::new(label, pen, Marks::Points(hits.collect())),
            Series::new("", pen, Marks::Tags(tag.into_iter().collect())),
        ]);
    }
    Chart { title: title.into(), x, y, series, frame }
}
