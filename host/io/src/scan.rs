//! Finding bytes in a text, 64 at a time.

use wide::u8x16;

/// A stretch of text in vector registers.
pub struct Block([u8x16; 4]);

impl Block {
    pub const BYTES: usize = 64;

    /// The start of `text`, filled up with zeros.
    #[inline]
    pub fn of(text: &[u8]) -> Self {
        Self(bytemuck::cast(text.first_chunk().copied().unwrap_or_else(|| padded(text))))
    }

    /// A word whose bit i is set if byte i is one of these.
    #[inline]
    pub fn find<const N: usize>(&self, wanted: [u8; N]) -> u64 {
        self.0.iter().rev().fold(0, |found, bytes| {
            let equal = wanted.iter().map(|&byte| bytes.simd_eq(u8x16::splat(byte)));
            found << 16 | u64::from(equal.fold(u8x16::ZERO, |any, one| any | one).to_bitmask())
        })
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; Block::BYTES] {
    let mut bytes = [0; Block::BYTES];
    bytes[..text.len()].copy_from_slice(text);
    bytes
}
