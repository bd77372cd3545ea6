//! Plots as data, and their way into SVG.

mod axis;
mod draw;
mod pen;

use std::collections::BTreeSet;

pub use axis::Axis;
use maud::{Markup, PreEscaped, html};
pub use pen::{Pen, dark_colours, style};

pub use crate::comparison::curves::Point;

/// What a series is drawn as.
pub enum Marks {
    /// Markers with error bars.
    Points(Vec<Point>),
    /// The same, joined by a line.
    Joined(Vec<Point>),
    /// Separate lines.
    Lines(Vec<Vec<[f64; 2]>>),
    /// All that lies under a line.
    Area(Vec<[f64; 2]>),
    /// Words beside points.
    Tags(Vec<([f64; 2], String)>),
    /// Words after a marker, which start at a point.
    Caption([f64; 2], String),
}

/// One thing in a plot. With an empty label it stays out of the legend.
pub struct Series {
    pub label: String,
    pub pen: Pen,
    pub marks: Marks,
    /// What must be said wherever it is shown.
    pub note: Option<String>,
}

impl Series {
    pub fn new(label: impl Into<String>, pen: Pen, marks: Marks) -> Self {
        Self { label: label.into(), pen, marks, note: None }
    }

    pub fn line(label: impl Into<String>, pen: Pen, line: Vec<[f64; 2]>) -> Self {
        Self::new(label, pen, Marks::Lines(vec![line]))
    }

    /// Dashed lines across a whole plot, at these heights.
    pub fn levels(label: impl Into<String>, levels: &[f64]) -> Self {
        let lines = levels.iter().map(|&y| vec![[f64::MIN, y], [f64::MAX, y]]);
        Self::new(label, Pen::Guide, Marks::Lines(lines.collect()))
    }

    /// Its points, if it has markers.
    pub fn points(&self) -> &[Point] {
        match &self.marks {
            Marks::Points(points) | Marks::Joined(points) => points,
            _ => &[],
        }
    }
}

/// The heights of all markers in `series`.
pub fn heights<'a>(series: impl IntoIterator<Item = &'a Series>) -> impl Iterator<Item = f64> {
    series.into_iter().flat_map(Series::points).map(|point| point.y)
}

/// One pair of axes.
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// The width and the height of the frame, in pixels.
    pub frame: [f64; 2],
}

impl Chart {
    /// A chart of which five fit side by side.
    pub fn small(title: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { title: title.into(), x, y, series, frame: [196.0, 156.0] }
    }

    /// A chart of which two do.
    pub fn large(title: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { frame: [400.0, 250.0], ..Self::small(title, x, y, series) }
    }
}

/// The first of `series` with each label.
fn legend<'a>(series: impl IntoIterator<Item = &'a Series>) -> Vec<&'a Series> {
    let mut entries: Vec<&Series> = Vec::new();
    for series in series {
        if !series.label.is_empty() && entries.iter().all(|known| known.label != series.label) {
            entries.push(series);
        }
    }
    entries
}

/// The notes of `series`, each once.
fn notes<'a>(series: impl IntoIterator<Item = &'a Series>) -> BTreeSet<&'a str> {
    series.into_iter().filter_map(|series| series.note.as_deref()).collect()
}

/// Charts side by side under one `title` and one legend. A saved one also names its `sample`.
pub fn figure(title: &str, sample: &str, charts: &[Chart]) -> Markup {
    let is_large = charts.iter().any(|chart| chart.frame[0] > 200.0);
    // plotters has escaped every text in an SVG.
    html! {
        @if !charts.is_empty() {
            figure {
                figcaption {
                    h3 { (title) }
                    ul.legend {
                        @for entry in legend(charts.iter().flat_map(|chart| &chart.series)) {
                            li { (PreEscaped(draw::key(entry))) (entry.label) }
                        }
                    }
                    @for note in notes(charts.iter().flat_map(|chart| &chart.series)) { p.notes { (note) } }
                }
                .charts.large[is_large] {
                    @for chart in charts {
                        @let name = format!("{title}: {}", chart.title);
                        .chart role="group" aria-label=(name) {
                            @let drawn = draw::chart(chart, &format!("{title}. {sample}"));
                            .view style={ "aspect-ratio:" (drawn.view.0) "/" (drawn.view.1) } { (PreEscaped(drawn.svg)) }
                            button.save type="button" title="Save this plot as SVG" hidden { "SVG" }
                        }
                    }
                }
            }
        }
    }
}
