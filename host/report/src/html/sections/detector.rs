//! The detector, with the tracks that moved most.

use maud::html;

use super::{Report, SYMBOLS, Section};
use crate::html::plot::{Axis, Chart, Marks, Pen, Point, Series};
use crate::text::significant;
use helixfit_study::compare::{MovedTrack, Segment};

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
    let coordinates = |modules: &[Segment], k: usize| -> Vec<f64> {
        modules.as_flattened().iter().map(|end| end[k].into()).chain([0.0]).collect()
    };
    let radius = 1.08 * coordinates(&drawing.rz, 1).into_iter().fold(1.0, f64::max);
    let side = [
        Axis::linear("z [mm]", coordinates(&drawing.rz, 0)),
        Axis::between("r [mm]", [0.0, radius]),
    ];
    // One scale for x and y, so that a circle is round.
    let ends = [0, 1].map(|k| Axis::linear("", coordinates(&drawing.xy, k)).ends);
    let half = ends.iter().map(|[low, high]| 0.5 * (high - low)).fold(0.0, f64::max);
    let end_on = [("x [mm]", ends[0]), ("y [mm]", ends[1])].map(|(label, [low, high])| {
        Axis::between(label, [-half, half].map(|offset| low.midpoint(high) + offset))
    });
    let charts = [
        view("r-z", side, [640.0, 300.0], &drawing.rz, &tracks, |[x, y, z]| [z, x.hypot(y)]),
        view("x-y", end_on, [300.0; 2], &drawing.xy, &tracks, |[x, y, _]| [x, y]),
    ];
    let body = html! {
        @if !drawing.rz.is_empty() {
            .views { (report.figure("The tracks that moved most", &charts)) }
        }
        @if !tracks.is_empty() {
            .scroll { table.plain {
                thead { tr {
                    td {} th { "its worst track" } th { "pT [GeV]" } th { "η" }
                    th { "parameter" } th { "shift [σ]" }
                } }
                tbody { @for row in report.lines.all.iter().map(|line| line.rows[0]) {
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
    let guide = match report.comparison.tables {
        Some(_) => "The tracks with the largest shifts in any table. They are named EVENT:ID.",
        None => {
            "The tracks with the largest shifts on any backend, as f64's helix from the perigee with \
             their measurements. They are named EVENT:ID; helixfit explain -b SPEC --track EVENT:ID \
             follows one step by step."
        }
    }
    .into();
    Section { id: "tracks", heading: "Worst tracks", guide, body }
}

/// One projection, in a `frame` of this size in pixels.
fn view(
    title: &str,
    [x, y]: [Axis; 2],
    frame: [f64; 2],
    modules: &[Segment],
    tracks: &[&MovedTrack],
    project: fn([f64; 3]) -> [f64; 2],
) -> Chart {
    let outline =
        modules.iter().map(|segment| segment.map(|end| end.map(f64::from)).into()).collect();
    let mut series = vec![Series::new("modules", Pen::Muted, Marks::Lines(outline))];
    let mut tags = Vec::new();
    for (pen, track) in (0..).map(Pen::Colour).zip(tracks) {
        let place = |point: &[f32; 3]| project(point.map(f64::from));
        let path: Vec<_> = track.path.iter().map(place).collect();
        let hits = track.hits.iter().map(place).map(|[x, y]| Point::new(x, y, 0.0));
        let label = format!("{} ({} σ)", name(track), significant(track.shift, 2));
        // Ids are long, and only the wider view has room for them.
        let tag = path.last().filter(|_| frame[0] > frame[1]).map(|&end| (end, name(track)));
        series.push(Series::line("", pen, path));
        series.push(Series::new(label, pen, Marks::Points(hits.collect())));
        tags.push(Series::new("", pen, Marks::Tags(tag.into_iter().collect())));
    }
    series.extend(tags);
    Chart { title: title.into(), x, y, series, frame }
}
