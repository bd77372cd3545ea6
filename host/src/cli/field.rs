//! The options that give the magnetic field.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use helixfit::detector::Detector;
use helixfit::fit::FieldMap;
use helixfit::io::{FieldSource, FieldUnits, doubts_about_field};
use helixfit::{Options, Spec};
use helixfit_study::sample::Sample;

use super::input::numbers;
use super::output::warn;

/// The magnetic field.
#[derive(Args)]
pub struct FieldArgs {
    /// The field along z, in tesla
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    bz: Option<f64>,
    /// A field of any direction, in tesla
    #[arg(long, value_name = "BX,BY,BZ", allow_hyphen_values = true, conflicts_with = "bz", value_parser = components)]
    field: Option<[f64; 3]>,
    /// A map of the field: a table in r-z or x-y-z as ACTS reads it, a file of covfie's, or the built-in `solenoid`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bz", "field"])]
    field_map: Option<PathBuf>,
    /// The map's units, as in cm,gauss [default: those of its header, or mm,tesla; for covfie mm,native]
    #[arg(long, value_name = "UNITS", requires = "field_map")]
    field_units: Option<FieldUnits>,
    /// Multiply the map's values by this
    #[arg(long, value_name = "F", requires = "field_map", allow_hyphen_values = true, value_parser = factor)]
    field_scale: Option<f64>,
    /// Complete a map whose x, y or z starts at 0, by the symmetry of a solenoid or a dipole
    #[arg(long, requires = "field_map")]
    field_mirror: bool,
}

fn components(text: &str) -> Result<[f64; 3]> {
    numbers(text).ok_or(anyhow!("it takes three numbers, as in 0,1.5,0"))
}

fn factor(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
        .ok_or(anyhow!("it takes a number, such as -1 or 0.5"))
}

impl FieldArgs {
    pub fn is_given(&self) -> bool {
        self.uniform().is_some() || self.field_map.is_some()
    }

    pub fn uniform(&self) -> Option<[f64; 3]> {
        self.field.or(self.bz.map(|bz| [0.0, 0.0, bz]))
    }

    /// Reads the map if one is named, and warns if it does not suit the `detector`.
    pub fn map(&self, detector: Option<&Detector>) -> Result<Option<FieldMap>> {
        let Some(path) = &self.field_map else { return Ok(None) };
        let mut source = FieldSource::new(path);
        (source.units, source.mirror) = (self.field_units.unwrap_or_default(), self.field_mirror);
        source.scale = self.field_scale.unwrap_or(1.0);
        let (map, notes) = source.read()?;
        let doubts = detector.into_iter().flat_map(|detector| doubts_about_field(&map, detector));
        notes.into_iter().chain(doubts).for_each(warn);
        Ok(Some(map))
    }

    /// Gives `options` the field that is named, or else that of the `sample`. Says if there is either.
    pub fn apply(&self, options: &mut Options, sample: Option<&Sample>) -> Result<bool> {
        options.field_map = match sample {
            Some(sample) if !self.is_given() => sample.field_map()?,
            _ => self.map(sample.map(Sample::detector))?,
        };
        let uniform = self.uniform().or(sample.and_then(Sample::field));
        options.field = uniform.unwrap_or(options.field);
        Ok(uniform.is_some() || options.field_map.is_some())
    }
}

/// The field of `options` for people, which `is_assumed` if nothing named one.
pub fn describe(options: &Options, is_assumed: bool) -> String {
    match (&options.field_map, options.field) {
        _ if !options.has_field() => format!("no field, with {} GeV assumed", options.momentum),
        (Some(map), _) => map.to_string(),
        (_, [0.0, 0.0, bz]) if is_assumed => format!("{bz} T along z (assumed; set it with --bz)"),
        (_, [0.0, 0.0, bz]) => format!("{bz} T along z"),
        (_, [x, y, z]) => format!("a field of ({x}, {y}, {z}) T"),
    }
}

/// Warns of each of `specs` that takes a helix through a map.
pub fn warn_of_helices<'s>(options: &Options, specs: impl IntoIterator<Item = &'s Spec>) {
    for spec in
        specs.into_iter().filter(|spec| options.field_map.is_some() && spec.profile().is_a_helix())
    {
        warn(format_args!(
            "{spec} takes one helix from each surface to the next. In a field map that can move a \
             fit by a whole σ, and χ² hardly shows it; stepper=stable and stepper=rk4 follow the map"
        ));
    }
}
