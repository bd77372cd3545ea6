//! The file layer: what is read, what is refused and how, and how outputs appear.

mod detectors;
mod events;
mod exports;
mod faults;
mod folder;
mod losses;
mod mutations;
mod output;
mod peers;
mod results;
mod seeds;
mod spellings;
mod versions;
