//! A chart as SVG, through plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Chart, Marks, Pen, Point, Series, legend, notes};

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Pixel = (i32, i32);

/// plotters places things on whole units, so this many of them make a pixel.
const FINE: i32 = 3;

/// The room around the frame, and the height of a line of the legend, in units.
const LEFT: i32 = 54 * FINE;
const RIGHT: i32 = 10 * FINE;
const TOP: i32 = 22 * FINE;
const BOTTOM: i32 = 38 * FINE;
const LINE: i32 = 13 * FINE;

/// About the width of a letter in a plot, and beneath it.
const LETTER: i32 = 19;
const SMALL_LETTER: i32 = 14;

/// A chart as plotters wrote it.
pub struct Picture {
    pub svg: String,
    /// The size of its upper part, which is all that the page shows.
    pub view: Pixel,
}

/// Draws `chart`. Its legend, a `caption` and its notes lie below its view, for a saved file.
pub fn chart(chart: &Chart, caption: &str) -> Picture {
    let [width, height] = chart.frame.map(|pixels| pixels as i32 * FINE);
    let view @ (width, height) = (LEFT + width + RIGHT, TOP + height + BOTTOM);
    let entries =
        legend(&chart.series).into_iter().map(|entry| (Some(entry), entry.label.as_str()));
    let prose = [caption].into_iter().chain(notes(&chart.series)).map(|text| (None, text));
    let mut lines = Vec::new();
    for (mut entry, text) in entries.chain(prose) {
        let indent = if entry.is_some() { 2 * LINE } else { LINE / 2 };
        let wrapped = textwrap::wrap(text, ((width - indent) / SMALL_LETTER) as usize);
        lines.extend(wrapped.into_iter().map(|text| (entry.take(), indent, text)));
    }

    let svg = paint((width, height + LINE * (lines.len() as i32 + 1)), |canvas| {
        frame(&canvas.clone().shrink((0, 0), view), chart)?;
        for (y, (entry, indent, text)) in (height + LINE..).step_by(LINE as usize).zip(&lines) {
            entry.iter().try_for_each(|entry| sample(canvas, entry, (LINE / 4, y)))?;
            canvas.draw_text(
                text,
                &font(9.0, Pen::Ink).pos(Pos::new(HPos::Left, VPos::Center)),
                (*indent, y),
            )?;
        }
        Ok(())
    });
    Picture { svg, view }
}

/// What stands for `series` in a legend, as an `svg` element.
pub fn key(series: &Series) -> String {
    paint((60, 36), |canvas| sample(canvas, series, (0, 18)))
}

fn paint((width, height): Pixel, draw: impl FnOnce(&Canvas) -> Drawn) -> String {
    let mut svg = String::new();
    draw(&SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area())
        .expect("drawing into a string cannot fail");
    svg
}

/// Text of this size in pixels. plotters divides a font's size by 1.24.
fn font(pixels: f64, pen: Pen) -> TextStyle<'static> {
    ("sans-serif", 1.24 * pixels * f64::from(FINE)).into_font().color(&pen.colour())
}

fn write(canvas: &Canvas, text: &str, at: Pixel, pen: Pen) -> Drawn {
    canvas.draw_text(text, &font(11.0, pen).pos(Pos::new(HPos::Left, VPos::Center)), at)
}

fn frame(canvas: &Canvas, chart: &Chart) -> Drawn {
    let mut axes = ChartBuilder::on(canvas)
        .margin_top(TOP)
        .margin_right(RIGHT)
        .x_label_area_size(BOTTOM)
        .y_label_area_size(LEFT)
        .build_cartesian_2d(chart.x.clone(), chart.y.clone())?;
    axes.configure_mesh()
        .bold_line_style(Pen::Grid.colour().stroke_width(3))
        .axis_style(Pen::Muted.colour().stroke_width(3))
        .set_all_tick_mark_size(3 * FINE)
        .label_style(font(11.0, Pen::Ink))
        .x_label_formatter(&|&x| chart.x.tick_name(x))
        .y_label_formatter(&|&y| chart.y.tick_name(y))
        .draw()?;

    let (width, height) = canvas.dim_in_pixel();
    let (right, bottom) = (width as i32 - RIGHT, height as i32 - BOTTOM);
    let middle = font(11.5, Pen::Ink).pos(Pos::new(HPos::Center, VPos::Center));
    canvas.draw_text(&chart.x.label, &middle, ((LEFT + right) / 2, bottom + 28 * FINE))?;
    let upright = middle.transform(FontTransform::Rotate270);
    canvas.draw_text(&chart.y.label, &upright, (9 * FINE, (TOP + bottom) / 2))?;
    canvas.draw_text(&chart.title, &font(13.0, Pen::Ink), (LEFT, 5 * FINE))?;

    // Joined series are set a little apart, or equal ones would hide each other.
    let is_joined = |series: &&Series| matches!(series.marks, Marks::Joined(_));
    let mut offset = -3 * (chart.series.iter().filter(is_joined).count() as i32 - 1);
    let mut tagged = Vec::new();
    for series in &chart.series {
        let aside = if is_joined(&series) { offset } else { 0 };
        offset += 6 * i32::from(is_joined(&series));
        let place = |&[x, y]: &[f64; 2]| {
            let (x, y) = axes.backend_coord(&(x, y));
            (x + aside, y)
        };
        let shown = series.points().iter().filter(|point| chart.x.contains(point.x));
        let shown: Vec<_> = shown.filter(|point| chart.y.contains(point.y)).collect();
        match &series.marks {
            Marks::Points(_) => {}
            Marks::Joined(_) => {
                line(canvas, series.pen, shown.iter().map(|point| place(&[point.x, point.y])))?;
            }
            Marks::Lines(lines) => {
                lines
                    .iter()
                    .try_for_each(|path| line(canvas, series.pen, path.iter().map(place)))?;
            }
            Marks::Area(edge) => {
                let mut corners: Vec<_> = edge.iter().map(place).collect();
                let feet =
                    [corners.last(), corners.first()].map(|end| end.map(|end| (end.0, bottom)));
                corners.extend(feet.into_iter().flatten());
                canvas.draw(&Polygon::new(corners, series.pen.colour()))?;
            }
            Marks::Caption(point, text) => {
                let (x, y) = place(point);
                marker(canvas, series.pen, (x + 7 * FINE, y))?;
                let style = font(9.5, series.pen).pos(Pos::new(HPos::Left, VPos::Center));
                canvas.draw_text(text, &style, (x + 14 * FINE, y))?;
            }
            Marks::Tags(tags) => {
                for (point, text) in tags {
                    let at = free_place(&mut tagged, place(point), text, (right, bottom));
                    write(canvas, text, at, series.pen)?;
                }
            }
        }
        for &&Point { x, y, bar } in &shown {
            let [low, high] = bar.map(|y| place(&[x, y]));
            // A shorter bar would lie behind its marker.
            if low.1 - high.1 > 5 * FINE {
                line(canvas, series.pen, [low, high])?;
            }
            marker(canvas, series.pen, place(&[x, y]))?;
        }
    }
    Ok(())
}

/// Where `text` can start near `point` without covering the earlier tags, which are `taken`.
fn free_place(taken: &mut Vec<(Pixel, i32)>, (x, y): Pixel, text: &str, corner: Pixel) -> Pixel {
    const HEIGHT: i32 = 11 * FINE;
    let width = LETTER * text.chars().count() as i32;
    let candidates = [0, -1, 1, -2, 2, -3, 3]
        .into_iter()
        .flat_map(|row| [x + 8 * FINE, x - 10 * FINE - width].map(|x| (x, y + row * HEIGHT)));
    let mut inside =
        candidates.filter(|&(x, y)| x > LEFT && x + width < corner.0 && y > TOP && y < corner.1);
    let is_free = |&(x, y): &Pixel| {
        taken.iter().all(|&((a, b), w)| (y - b).abs() >= HEIGHT || x > a + w || a > x + width)
    };
    let at = inside.find(is_free).unwrap_or((x, y));
    taken.push((at, width));
    at
}

fn line(canvas: &Canvas, pen: Pen, path: impl IntoIterator<Item = Pixel>) -> Drawn {
    let width = if matches!(pen, Pen::Colour(_) | Pen::Ink) { 4 } else { 3 };
    canvas.draw(&PathElement::new(Vec::from_iter(path), pen.colour().stroke_width(width)))
}

fn marker(canvas: &Canvas, pen: Pen, (x, y): Pixel) -> Drawn {
    let corners: Vec<_> = pen.corners().iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
    match pen {
        Pen::Guide => canvas.draw(&Circle::new((x, y), 16, Pen::Ink.colour().stroke_width(3))),
        // Larger, so that it shows behind the rows that agree with it.
        Pen::Ink => canvas.draw(&Circle::new((x, y), 11, pen.colour().filled())),
        _ if corners.is_empty() => canvas.draw(&Circle::new((x, y), 8, pen.colour().filled())),
        _ => canvas.draw(&Polygon::new(corners, pen.colour())),
    }
}

/// A short piece of `series`, starting here.
fn sample(canvas: &Canvas, Series { pen, marks, .. }: &Series, (x, y): Pixel) -> Drawn {
    if matches!(marks, Marks::Joined(_) | Marks::Lines(_)) {
        line(canvas, *pen, [(x + 2, y), (x + 58, y)])?;
    }
    match marks {
        Marks::Points(_) | Marks::Joined(_) => marker(canvas, *pen, (x + 30, y)),
        Marks::Area(_) => {
            canvas.draw(&Rectangle::new([(x, y - 14), (x + 60, y + 14)], pen.colour().filled()))
        }
        Marks::Lines(_) | Marks::Tags(_) | Marks::Caption(..) => Ok(()),
    }
}
