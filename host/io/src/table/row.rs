//! The cells of one row, as numbers and ids.

use nalgebra::{SVector, Vector3};

use super::Column;
use super::cells::{Cells, OpenQuote, Splitter};
use super::lines::Lines;
use crate::Error;
use helixfit_model::error::quoted;

/// Up to here, a spreadsheet's 15 digits hold every whole number.
const EXACT_IN_A_SPREADSHEET: u64 = 1_000_000_000_000_000;

/// A row that has all its cells.
pub struct Row<'a> {
    lines: &'a Lines,
    cells: Cells<'a>,
}

impl<'a> Row<'a> {
    /// The next row of a table that is `width` cells wide.
    #[inline]
    pub(super) fn next(
        lines: &'a mut Lines,
        splitter: &'a mut Splitter,
        width: usize,
    ) -> Result<Option<Self>, Error> {
        while lines.advance()? {
            splitter.split(lines).map_err(|OpenQuote| {
                let error = lines.error("a quotation mark is not closed on its line");
                error.advise("is the line cut off? A cell cannot hold a line break")
            })?;
            if splitter.cells(lines).iter().any(|cell| !cell.is_empty()) {
                let row = Self { lines, cells: splitter.cells(lines) };
                if row.cells.len() != width {
                    row.check_width(width)?;
                }
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// Surplus cells do no harm if they are empty.
    fn check_width(&self, wanted: usize) -> Result<(), Error> {
        let found = self.cells.len();
        let advice = if found < wanted {
            "the line is cut off; write the file again, or remove the line"
        } else if self.cells.iter().skip(wanted).any(|surplus| !surplus.is_empty()) {
            "are two lines joined? Decimal commas need `;` or tabs between the cells"
        } else {
            return Ok(());
        };
        Err(self.error(format!("{found} cells, where the header has {wanted}")).advise(advice))
    }

    /// Whether nothing shows that its last cell is whole: no line end, delimiter or quotation mark.
    #[inline]
    pub(super) fn has_open_end(&self, width: usize) -> bool {
        !matches!(self.lines.current(), [.., b'\n' | b'\r' | b'"']) && self.cells.len() == width
    }

    /// A cell, without the spaces around it.
    #[inline]
    pub fn text(&self, column: Column) -> &'a [u8] {
        match self.cells.get(column.index) {
            // To a CSV parser, quotation marks that follow a space are part of the cell.
            [b'"', inner @ .., b'"'] => inner.trim_ascii(),
            cell => cell,
        }
    }

    /// A real number, which may be NaN or infinite.
    #[inline]
    pub fn real(&self, column: Column) -> Result<f64, Error> {
        fast_float2::parse(self.cells.untrimmed(column.index)).or_else(|_| self.padded_real(column))
    }

    #[inline(never)]
    fn padded_real(&self, column: Column) -> Result<f64, Error> {
        fast_float2::parse(self.text(column)).or_else(|_| self.typeset_real(column))
    }

    /// A number with a decimal comma or a typographer's minus sign.
    #[cold]
    fn typeset_real(&self, column: Column) -> Result<f64, Error> {
        let mut text = String::from_utf8_lossy(self.text(column)).replace('−', "-");
        if self.cells.delimiter != b',' && text.contains(',') {
            let has_point =
                |cell: &[u8]| cell.contains(&b'.') && fast_float2::parse::<f64, _>(cell).is_ok();
            if self.cells.iter().any(has_point) {
                let cause =
                    format!("{} is {}, but other numbers have a point", column.name, quoted(&text));
                return Err(self
                    .error(cause)
                    .advise("use one decimal mark, and no thousands separator"));
            }
            text = text.replace(',', ".");
        }
        text.trim().parse().map_err(|_| {
            self.is_not(column, "a number").advise("write numbers like -1234.5 or 1.2e-3")
        })
    }

    /// A real number that is neither NaN nor infinite.
    #[inline]
    pub fn finite(&self, column: Column) -> Result<f64, Error> {
        let value = self.real(column)?;
        if value.is_finite() { Ok(value) } else { Err(self.is_not(column, "a finite number")) }
    }

    /// Real numbers from several columns.
    #[inline]
    pub fn vector<const N: usize>(&self, columns: &[Column; N]) -> Result<SVector<f64, N>, Error> {
        let mut values = [0.0; N];
        for (value, &column) in values.iter_mut().zip(columns) {
            *value = self.real(column)?;
        }
        Ok(values.into())
    }

    /// A position or a momentum, which must be finite.
    #[inline]
    pub fn point(&self, [x, y, z]: [Column; 3]) -> Result<Vector3<f64>, Error> {
        Ok(Vector3::new(self.finite(x)?, self.finite(y)?, self.finite(z)?))
    }

    /// A whole number of up to 64 bits, which never passes through a float.
    #[inline(always)]
    pub fn id(&self, column: Column) -> Result<u64, Error> {
        whole_number(self.cells.untrimmed(column.index)).map_or_else(|| self.padded_id(column), Ok)
    }

    #[inline(never)]
    fn padded_id(&self, column: Column) -> Result<u64, Error> {
        whole_number(self.text(column)).map_or_else(|| self.id_written_as_real(column), Ok)
    }

    /// `12.0` is 12, but `7.20577E+16` has lost the digits that made it an id.
    #[cold]
    fn id_written_as_real(&self, column: Column) -> Result<u64, Error> {
        let not_whole = || self.is_not(column, "a whole number from 0 to 2^64 − 1");
        let value = self.real(column).map_err(|_| not_whole())?;
        let text = self.text(column);
        if value < 0.0 || value.fract() != 0.0 || text.iter().all(u8::is_ascii_digit) {
            return Err(not_whole());
        }
        // A spreadsheet turns to exponents, and to six digits, from 1e11 on.
        let has_exponent = text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'e'));
        if value < if has_exponent { 1e11 } else { EXACT_IN_A_SPREADSHEET as f64 } {
            return Ok(value as u64);
        }
        let cause = format!(
            "{} is {}: a spreadsheet, or a conversion to floating point, has rounded this id",
            column.name,
            quoted(text)
        );
        Err(self.error(cause).advise("go back to the original file, and import the column as text"))
    }

    /// The ids in a cell like `[209,432,586,]`.
    pub fn ids(&self, column: Column) -> Result<Vec<u64>, Error> {
        let malformed = || self.is_not(column, "a list of ids like [209,432,586]");
        let [b'[', list @ .., b']'] = self.text(column) else { return Err(malformed()) };
        let ids = list.split(|byte| b",; ".contains(byte)).filter(|id| !id.is_empty());
        ids.map(|id| whole_number(id).ok_or_else(malformed)).collect()
    }

    /// The number of its line.
    pub fn line(&self) -> u64 {
        self.lines.number()
    }

    /// An error on this row's line.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.lines.error(cause)
    }

    /// The error that a cell is not what it should be.
    #[cold]
    pub fn is_not(&self, column: Column, wanted: &str) -> Error {
        match self.text(column) {
            [] => self.error(format!("{} is empty, but should be {wanted}", column.name)),
            text => {
                self.error(format!("{} is {}, which is not {wanted}", column.name, quoted(text)))
            }
        }
    }
}

/// Decimal digits and nothing else.
#[inline]
pub fn whole_number(digits: &[u8]) -> Option<u64> {
    match *digits {
        [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        _ => atoi_simd::parse_pos::<u64, true>(digits).ok(),
    }
}
