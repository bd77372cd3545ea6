//! The sizes beyond which a file is refused. Each is far above real use.

/// Bytes in one row of a table.
pub const LINE: usize = 1 << 20;
/// Lines of titles and comments above a table's header.
pub const PREAMBLE: u64 = 1000;
/// Bytes in a table, unpacked. Tables are streamed.
pub const TABLE: u64 = 64 << 30;
/// Bytes in a JSON file, unpacked. It is held in memory while it is parsed.
pub const JSON: u64 = 2 << 30;
/// Bytes in any other text that is held in memory, such as PTX.
pub const TEXT: u64 = 2 << 30;
/// Bytes of such a file that are held before it is known to be within every limit. They are too
/// few for [`SURFACES`] surfaces.
pub const UNEXAMINED: u64 = 32 << 20;
/// Levels of nesting in a JSON file.
pub const JSON_DEPTH: usize = 64;
/// How many times its own size a gzip file may unpack to. Real files stay below 100.
const GZIP_RATIO: u64 = 400;
/// Bytes that any gzip file may unpack to, however small it is.
const GZIP_ALLOWANCE: u64 = 32 << 20;
/// Nodes along one axis of a field map.
pub const FIELD_AXIS: usize = 1 << 17;
/// Surfaces in a detector.
pub const SURFACES: usize = 2_000_000;

/// Bytes that so many packed ones may unpack to.
pub fn unpacked(packed: u64) -> u64 {
    packed.saturating_mul(GZIP_RATIO).max(GZIP_ALLOWANCE)
}
