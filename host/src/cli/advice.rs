//! The flags that answer the library's errors and warnings, which name none themselves.

use helixfit::io::{self, Remedy};
use helixfit_io::notes;

/// An error as it is printed.
pub fn for_error(error: &anyhow::Error) -> String {
    let file = match error.downcast_ref() {
        Some(helixfit::Error::Option { name, .. }) if !name.contains(' ') => {
            let flag = format!("--{}", name.replace('_', "-"));
            return error.to_string().replacen(name, &flag, 1);
        }
        Some(helixfit::Error::File(file)) => Some(file),
        _ => error.downcast_ref::<io::Error>(),
    };
    let flag = match file.and_then(io::Error::remedy) {
        Some(Remedy::Detector) => "--detector",
        Some(Remedy::Material) => "--material",
        Some(Remedy::TracksFrom) => "--tracks-from",
        Some(Remedy::Force) => "--force",
        _ => return error.to_string(),
    };
    format!("{error} with {flag}")
}

/// A warning as it is printed.
pub fn for_warning(warning: String) -> String {
    match warning.as_str() {
        notes::DUPLICATES => warning + " with --tracks-from ambi",
        notes::OUTLIERS => warning + " with --chi2-cut",
        notes::TIMES => warning + " with --time",
        text if text.ends_with(notes::UNITS) => warning + " with --field-units",
        text if text.ends_with(notes::MIRROR) => warning + " with --field-mirror",
        _ => warning,
    }
}
