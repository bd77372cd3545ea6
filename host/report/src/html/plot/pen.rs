//! Colours and markers. An SVG has the colours for paper, and the page swaps them in the dark.

use plotters::style::RGBColor;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pen {
    /// One of [`Self::COLOURS`] colours, each with a marker of its own. Further numbers go through
    /// the colours again, with other markers.
    Colour(usize),
    /// Black, for the reference and for text.
    Ink,
    /// Dashed, for limits and expectations.
    Guide,
    /// Grey, for the detector and the axes.
    Muted,
    /// Light grey, for areas.
    Shade,
    /// Lighter still, for the grid.
    Grid,
}

/// Okabe and Ito's palette, which stays distinct with each kind of colour blindness, and a lighter
/// shade of each.
const PALETTE: [[u32; 2]; Pen::COLOURS] = [
    [0x0072B2, 0x4A9FE8],
    [0xE69F00, 0xF0B429],
    [0x009E73, 0x2CC59B],
    [0xD55E00, 0xF5793A],
    [0xCC79A7, 0xE39BC4],
    [0x56B4E9, 0xB3E0FA],
];

impl Pen {
    pub const COLOURS: usize = 6;

    /// On a light and on a dark ground.
    fn shades(self) -> [u32; 2] {
        match self {
            Self::Colour(index) => PALETTE[index % Self::COLOURS],
            Self::Ink => [0x1B2027, 0xE6E9EE],
            Self::Guide => [0x39414C, 0xC4CAD3],
            Self::Muted => [0x98A1AD, 0x66707D],
            Self::Shade => [0xDADEE4, 0x2E353F],
            Self::Grid => [0xECEEF1, 0x222831],
        }
    }

    pub(super) fn colour(self) -> RGBColor {
        let [_, red, green, blue] = self.shades()[0].to_be_bytes();
        RGBColor(red, green, blue)
    }

    /// Its colour as plotters writes it.
    fn hex(self) -> String {
        format!("#{:06X}", self.shades()[0])
    }

    /// The corners of its marker about the origin, or none for a circle.
    pub(super) fn corners(self) -> &'static [(i32, i32)] {
        const MARKERS: [&[(i32, i32)]; Pen::COLOURS] = [
            &[],
            &[(-7, -7), (7, -7), (7, 7), (-7, 7)],
            &[(0, -10), (9, 7), (-9, 7)],
            &[(0, -10), (10, 0), (0, 10), (-10, 0)],
            &[(0, 10), (9, -7), (-9, -7)],
            &[(10, 0), (-7, 9), (-7, -9)],
        ];
        let Self::Colour(index) = self else { return &[] };
        MARKERS[(index + index / Self::COLOURS) % Self::COLOURS]
    }
}

/// The style rules of every plot. A saved file takes a copy of them along.
pub fn style() -> String {
    format!(
        "polyline{{stroke-linecap:round;stroke-linejoin:round}}\
         polyline[stroke=\"{}\"]{{stroke-dasharray:12 11}}\
         text{{font-family:Helvetica,Arial,sans-serif}}",
        Pen::Guide.hex()
    )
}

/// The style rules that give every pen its colour for a dark screen.
pub fn dark_colours() -> String {
    let plain = [Pen::Ink, Pen::Guide, Pen::Muted, Pen::Shade, Pen::Grid];
    let rules = (0..Pen::COLOURS).map(Pen::Colour).chain(plain).flat_map(|pen| {
        let (light, dark) = (pen.hex(), pen.shades()[1]);
        ["fill", "stroke"].map(|paint| format!("[{paint}=\"{light}\"]{{{paint}:#{dark:06X}}}"))
    });
    format!("@media screen and (prefers-color-scheme: dark){{{}}}", rules.collect::<String>())
}
