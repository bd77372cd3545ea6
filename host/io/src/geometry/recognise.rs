//! Telling detector files apart by their content, and finding them in a folder.

use std::path::{Path, PathBuf};

use crate::{Error, Remedy, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    ActsJson,
    ActsMaterialMaps,
    DetrayGeometry,
    DetrayMaterial,
    DetraySurfaceGrids,
    OtherJson,
    Table,
}

impl Format {
    /// The first of these words that the start of a JSON file holds gives its format.
    const TELLTALES: [(&str, Self); 10] = [
        ("material surface map", Self::ActsMaterialMaps),
        ("material volume map", Self::ActsMaterialMaps),
        ("\"geo_id\"", Self::ActsJson),
        ("\"surface_grids\"", Self::DetraySurfaceGrids),
        ("\"homogeneous_material\"", Self::DetrayMaterial),
        ("\"material_maps\"", Self::DetrayMaterial),
        ("\"surface_idx\"", Self::DetrayMaterial),
        ("\"grid_data\"", Self::DetraySurfaceGrids),
        ("\"surface_count\"", Self::DetrayGeometry),
        ("\"boundaries\"", Self::DetrayGeometry),
    ];

    pub fn of(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            let error = Error::new(path, "this is a folder");
            return Err(error.advise("name the detector's own file, such as detector.json"));
        }
        let opening = text::opening(path)?;
        let is_json = opening.trim_start().starts_with(['{', '[']);
        if !is_json && !text::plain_name(path).ends_with(".json") {
            return Ok(Self::Table);
        }
        let telltale = Self::TELLTALES.iter().find(|(word, _)| opening.contains(word));
        Ok(telltale.map_or(Self::OtherJson, |&(_, format)| format))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ActsJson => "an ACTS detector",
            Self::ActsMaterialMaps => "a file of ACTS's material maps",
            Self::DetrayGeometry => "a detray geometry",
            Self::DetrayMaterial => "a file of detray's material",
            Self::DetraySurfaceGrids => "a file of detray's surface grids",
            Self::OtherJson => "JSON without any surface that we know",
            Self::Table => "text other than JSON",
        }
    }
}

/// The detector in a folder. JSON is preferred, since ACTS's table has no material.
pub fn find(folder: &Path) -> Result<PathBuf, Error> {
    let files = text::list(folder)?;
    let named = |wanted: fn(&str) -> bool| -> Vec<&PathBuf> {
        files.iter().filter(|path| wanted(&text::plain_name(path))).collect()
    };
    // ACTS may write the same detector once for each event.
    let usual = named(|name| name == "detector.json");
    let per_event = named(|name| name.starts_with("event") && name.ends_with("-detector.json"));
    if let Some(&path) = usual.first().or(per_event.first()) {
        return Ok(path.clone());
    }
    let mut candidates =
        of_formats(&json_files(&files)?, &[Format::ActsJson, Format::DetrayGeometry]);
    if candidates.is_empty() {
        // At the end of a run, ACTS writes its JSON under this name.
        let is_json = |path: &&PathBuf| Format::of(path).is_ok_and(|it| it == Format::ActsJson);
        let misnamed = named(|name| name == "detector.csv");
        candidates.extend(misnamed.into_iter().find(is_json).cloned());
    }
    if candidates.is_empty() {
        let is_detector = |path: &&PathBuf| {
            text::plain_name(path) == "detectors.csv"
                || text::opening(path).is_ok_and(|opening| opening.contains("rot_xu"))
        };
        let tables = named(|name| name.ends_with(".csv") && !name.starts_with("event"));
        candidates = tables.into_iter().filter(is_detector).cloned().collect();
        candidates.dedup_by_key(|path| text::plain_name(path));
    }
    if candidates.is_empty() {
        let per_event = named(|name| name.starts_with("event") && name.ends_with("-detectors.csv"));
        candidates.extend(per_event.into_iter().next().cloned());
    }
    match candidates.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Error::new(folder, "there is no detector in this folder").ask_for(
            Remedy::Detector,
            "name ACTS's detector.json or detectors.csv, or detray's geometry",
        )),
        [first, second, ..] => {
            let cause = format!("both {} and {} are detectors", first.display(), second.display());
            Err(Error::new(folder, cause).ask_for(Remedy::Detector, "choose one"))
        }
    }
}

/// The material files beside a detray geometry: all of them, or those that are named like it if
/// the folder has other geometries too.
pub fn material_beside(geometry: &Path) -> Result<Vec<PathBuf>, Error> {
    let files = json_files(&text::list_beside(geometry)?)?;
    const TAGS: [&str; 2] = ["homogeneous_material", "material_maps"];
    let mut material = of_formats(&files, &[Format::DetrayMaterial]);
    // A file that is named as material and holds none, being empty say, must not go unnoticed.
    let is_tagged = |path: &PathBuf| {
        TAGS.iter().any(|tag| text::plain_name(path).ends_with(&format!("_{tag}.json")))
    };
    material.extend(of_formats(&files, &[Format::OtherJson]).into_iter().filter(is_tagged));
    if of_formats(&files, &[Format::DetrayGeometry]).len() > 1 {
        let name = text::plain_name(geometry);
        material.retain(|path| {
            let own = text::plain_name(path);
            TAGS.iter().any(|tag| own.replace(tag, "geometry") == name)
        });
    }
    Ok(material)
}

pub fn is_geometry_map(path: &Path) -> bool {
    text::plain_name(path) == "geometry-map.json"
}

/// The files beside an ACTS detector that are read without being named: those with the stock names.
pub fn stock_maps_beside(detector: &Path) -> Vec<PathBuf> {
    let mut files = text::list_beside(detector).unwrap_or_default();
    files.retain(|path| {
        path.is_file() && (is_geometry_map(path) || text::plain_name(path) == "material-maps.json")
    });
    files.dedup_by_key(|path| text::plain_name(path));
    files
}

/// ACTS's files of material maps beside a detector, known by their stock names or their content.
pub fn acts_maps_beside(detector: &Path) -> Vec<PathBuf> {
    let is_map = |path: &PathBuf| match text::plain_name(path).rsplit_once('.') {
        _ if !path.is_file() => false,
        Some((_, "json")) => Format::of(path).is_ok_and(|it| it == Format::ActsMaterialMaps),
        Some((stem, "root" | "cbor")) => stem.contains("material-map"),
        _ => false,
    };
    text::list_beside(detector).unwrap_or_default().into_iter().filter(is_map).collect()
}

/// The `.json[.gz]` files among these, each with its format.
fn json_files(files: &[PathBuf]) -> Result<Vec<(PathBuf, Format)>, Error> {
    let is_json = |path: &&PathBuf| text::plain_name(path).ends_with(".json") && path.is_file();
    files.iter().filter(is_json).map(|path| Ok((path.clone(), Format::of(path)?))).collect()
}

/// The files of these formats, each once if it is there both packed and unpacked.
fn of_formats(files: &[(PathBuf, Format)], formats: &[Format]) -> Vec<PathBuf> {
    let wanted = files.iter().filter(|(_, format)| formats.contains(format));
    let mut found: Vec<_> = wanted.map(|(path, _)| path.clone()).collect();
    found.dedup_by_key(|path| text::plain_name(path));
    found
}
