//! covfie's binary file, with the chain of backends that traccc uses: affine, linear, strided, array.

use std::io::{self, BufReader, Read};
use std::path::Path;

use helixfit_core::field::TESLA;
use helixfit_model::field::{FieldAxis, FieldMap};

use super::{FieldSource, Nodes, invalid};
use crate::{Error, limits, text};

/// These stand before the tag of a block where it opens, and where it closes.
const OPENS: u32 = 0xC04F_1EAB;
const CLOSES: u32 = 0xC04F_1E70;
/// What the closing tag has more.
const CLOSING: u32 = 0x2000_0000;

const FIELD: u32 = 0xAB00_0000;
const AFFINE: u32 = 0xAB02_0000;
/// Only files from before covfie 0.9 have this block.
const LINEAR: u32 = 0xAB02_0005;
const STRIDED: u32 = 0xAB02_0010;
const ARRAY: u32 = 0xAB01_0000;

struct Reader<'a> {
    path: &'a Path,
    bytes: BufReader<Box<dyn Read>>,
    /// The tags of the blocks that are open.
    blocks: Vec<u32>,
}

pub(super) fn is_one(path: &Path) -> Result<bool, Error> {
    let mut start = Vec::new();
    let read = text::open(path, limits::TABLE)?.take(4).read_to_end(&mut start);
    read.map_err(|cause| Error::reading(path, &cause))?;
    Ok(start == OPENS.to_le_bytes())
}

pub(super) fn read(path: &Path, source: &FieldSource) -> Result<Nodes, Error> {
    let bytes = BufReader::new(text::open(path, limits::TABLE)?);
    let mut file = Reader { path, bytes, blocks: Vec::new() };
    let [mm, tesla] = source.factors([1.0, 1.0 / TESLA]);
    file.open(FIELD)?;
    file.open(AFFINE)?;
    let matrix: [[f32; 4]; 3] = bytemuck::cast(file.take::<48>()?);
    file.open(STRIDED)?;
    let counts: [u64; 3] = bytemuck::cast(file.take::<24>()?);
    file.open(ARRAY)?;
    let (width, stated) = (file.word()?, u64::from_le_bytes(file.take()?));

    let mut axes = Vec::new();
    for (k, (row, count)) in matrix.into_iter().zip(counts).enumerate() {
        if (0..3).any(|other| other != k && row[other] != 0.0) {
            return Err(Error::new(
                path,
                "its lattice is turned against the axes, which is not supported",
            ));
        }
        let node = |number: f64| (number - f64::from(row[3])) / f64::from(row[k]) * mm;
        axes.push(FieldAxis::new([0.0, count as f64 - 1.0].map(node), count as usize));
    }
    let count = FieldMap::count(&axes).map_err(|cause| invalid(path, &cause))?;
    if stated != count as u64 || !matches!(width, 4 | 8) {
        return Err(file.damaged("its array does not fit its lattice"));
    }

    let ([nx, ny, nz], mut rows) = (counts.map(|count| count as usize), vec![[0.0; 4]; count]);
    for node in 0..count {
        let (x, y, z) = (node / (ny * nz), node / nz % ny, node % nz);
        for component in &mut rows[(z * ny + y) * nx + x][..3] {
            let value = match width {
                4 => f32::from_le_bytes(file.take()?).into(),
                _ => f64::from_le_bytes(file.take()?),
            };
            *component = (value * tesla) as f32;
        }
    }
    file.close()?;
    Ok(Nodes { axes, rows })
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.bytes.read_exact(&mut bytes).map(|()| bytes).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.damaged("it is cut off"),
            _ => Error::reading(self.path, &cause),
        })
    }

    fn word(&mut self) -> Result<u32, Error> {
        self.take().map(u32::from_le_bytes)
    }

    fn open(&mut self, wanted: u32) -> Result<(), Error> {
        let [mark, tag] = [self.word()?, self.word()?];
        let is_first_linear = tag == LINEAR && self.blocks.last() == Some(&AFFINE);
        self.blocks.push(tag);
        match mark {
            OPENS if tag == wanted => Ok(()),
            OPENS if is_first_linear => self.open(wanted),
            OPENS => Err(Error::new(
                self.path,
                format!("it has covfie's backend {tag:#010X}, which is not supported"),
            )
            .advise("write it as traccc does: affine, linear, strided and array")),
            _ => Err(self.damaged("a block does not open")),
        }
    }

    fn close(mut self) -> Result<(), Error> {
        while let Some(tag) = self.blocks.pop() {
            if [self.word()?, self.word()?] != [CLOSES, tag + CLOSING] {
                return Err(
                    self.damaged("a block does not close where three components would end it")
                );
            }
        }
        match self.bytes.read(&mut [0]).map_err(|cause| Error::reading(self.path, &cause))? {
            0 => Ok(()),
            _ => Err(self.damaged("it goes on after its end")),
        }
    }

    fn damaged(&self, how: &str) -> Error {
        Error::new(self.path, format!("this file of covfie's is damaged: {how}"))
            .advise("copy or write it again")
    }
}
