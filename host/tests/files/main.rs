//! The file layer: what is read, what is refused and how, and how outputs appear.

mod detectors;
mod events;
mod exports;
mod faults;
mod field_maps;
mod folder;
mod losses;
mod material_maps;
mod mutations;
mod output;
mod peers;
mod results;
mod seeds;
mod spellings;
mod versions;
