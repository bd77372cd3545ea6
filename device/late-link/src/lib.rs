//! Takes the place of the crate through which `cust`'s build scripts find and link `libcuda`.
//!
//! `helixfit-device` defines the driver's functions itself and loads the library at run time
//! (`device/src/card/driver.rs`), so a build has nothing to find.

/// Asks the linker for nothing.
pub fn include_cuda() {}
