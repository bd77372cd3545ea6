//! A comparison as one web page, which needs no network.
//!
//! `lines` chooses the rows for the plots, `sections` says what each plot shows, and `plot` draws it.

mod lines;
mod plot;
mod sections;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::lines::Lines;
use self::plot::Chart;
use crate::comparison::Judged;
use crate::comparison::conclusion::Conclusion;
use helixfit_study::compare::{Comparison, Origin};

/// The page may load nothing.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// What every section draws on.
struct Report<'a> {
    comparison: &'a Comparison,
    origin: &'a Origin,
    tolerance: f64,
    judged: &'a Judged<'a>,
    lines: Lines<'a>,
}

impl Report<'_> {
    /// Charts side by side under one `title`. Each says in a saved file what it is of.
    fn figure(&self, title: &str, charts: &[Chart]) -> Markup {
        let Origin { input, version, .. } = self.origin;
        let sample =
            format!("{} tracks of {input}. Made with helixfit {version}.", self.comparison.tracks);
        plot::figure(title, &sample, charts)
    }
}

/// A part of the page, with an entry in its contents.
struct Section {
    id: &'static str,
    heading: &'static str,
    /// How to read it.
    guide: String,
    body: Markup,
}

/// The page of `compare --html`, with a `tolerance` in σ. Most plots need a comparison that was made
/// [with details](helixfit_study::compare::Comparer::with_details).
pub fn comparison_html(comparison: &Comparison, origin: &Origin, tolerance: f64) -> String {
    let judged = &Judged::new(comparison, tolerance);
    let report = Report { comparison, origin, tolerance, judged, lines: Lines::of(judged) };
    let conclusion = Conclusion::of(judged);
    let sections: Vec<_> = sections::ALL.iter().map(|section| section(&report)).collect();
    let sections: Vec<_> = sections.iter().filter(|section| !section.body.0.is_empty()).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "helixfit: " (origin.input) }
                link rel="icon" href="data:,";
                style #plots { (PreEscaped(plot::style())) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(plot::dark_colours())) }
            }
            body {
                header {
                    p.origin { b { "helixfit" } " precision report · " (origin.input) }
                    h1 { (conclusion.headline) }
                    dl.findings {
                        @for (name, finding) in &conclusion.findings {
                            div { dt { (name) } dd { (finding) } }
                        }
                    }
                    p.coverage { (conclusion.coverage) " " (conclusion.untested) }
                    @for caveat in &conclusion.caveats { p.caveat { (caveat) } }
                    @for warning in crate::comparison_warnings(comparison) {
                        p.warning { b { "Warning: " } (warning) "." }
                    }
                }
                (sections::summary(&report))
                nav {
                    @for section in &sections { a href={ "#" (section.id) } { (section.heading) } }
                }
                main {
                    @for section in &sections {
                        section id=(section.id) {
                            h2 { (section.heading) }
                            p.guide { (section.guide) }
                            (section.body)
                        }
                    }
                }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}
