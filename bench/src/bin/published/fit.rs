//! The same traced fit, built by us and by nvcc, on the same tracks.

use std::sync::Arc;

use anyhow::Result;
use helixfit::backend::Backend;
use helixfit::detector::{Detector, builtin};
use helixfit::event::Track;
use helixfit::simulate::{Settings, Simulator};
use helixfit::{Fit, Fitter, Options, Spec};
use helixfit_core::profile::Profile;
use helixfit_device::run::Kernel;
use helixfit_device::{Card, kernels};
use helixfit_report::text::{Table, significant};
use helixfit_study::shifts::Shifts;
use rayon::prelude::*;

use crate::compiler::{Compiler, fp64};

const FORMULATIONS: [(&str, &str); 3] =
    [("stable", ""), ("textbook", "textbook"), ("traccc", "traccc")];
const TRACKS: usize = 20_000;

/// One kernel, ready to fit.
struct Build<'a> {
    compiler: Compiler,
    fp64: String,
    registers: u32,
    local_bytes: u32,
    fitter: Fitter<'a>,
}

pub fn table(card: &Arc<Card>) -> Result<Table> {
    let detector = builtin::tracker();
    let simulate = |pt| -> Result<Vec<Track>> {
        let settings = Settings { tracks: TRACKS, pt, ..Settings::for_detector(&detector) };
        Ok(Simulator::new(&detector, &settings)?.tracks())
    };
    let (mixed, samples) = (simulate([0.5, 100.0])?, [simulate([1.0; 2])?, simulate([1e3; 2])?]);
    let builds = FORMULATIONS.par_iter().map(|(_, settings)| {
        Compiler::ALL
            .par_iter()
            .map(|&compiler| build(card, &detector, compiler, settings))
            .collect()
    });
    let builds: Vec<Vec<Build>> = builds.collect::<Result<_>>()?;

    let columns = [
        "formulation",
        "built by",
        "FP64",
        "registers",
        "local bytes",
        "tracks/s",
        "1 GeV",
        "1 TeV",
    ];
    let mut table = Table::new(&[("", &columns)]);
    for ((name, settings), builds) in FORMULATIONS.into_iter().zip(builds) {
        let spec = Spec::new(Backend::Reference, settings.parse()?)?;
        let reference = Fitter::new(&detector, &Options::default(), &spec)?;
        let references = [reference.fit(&samples[0])?, reference.fit(&samples[1])?];
        for Build { compiler, fp64, registers, local_bytes, fitter } in builds {
            let rate = fitter.time(&mixed, 7)?.tracks_per_s();
            let mut row = vec![name.into(), compiler.name().into(), fp64];
            row.extend([registers, local_bytes].map(|count| count.to_string()));
            row.push(rate.map_or("-".into(), |rate| significant(rate, 3)));
            for (tracks, references) in samples.iter().zip(&references) {
                row.push(worst_p99(&fitter.fit(tracks)?, references));
            }
            table.push(row);
        }
    }
    Ok(table)
}

#[allow(unsafe_code)]
fn build<'a>(
    card: &Arc<Card>,
    detector: &'a Detector,
    compiler: Compiler,
    formulation: &str,
) -> Result<Build<'a>> {
    let (profile, options): (Profile, _) = (compiler.profile(formulation)?, Options::default());
    let trace =
        if compiler.is_nvcc() { kernels::fit_with_library::<f32> } else { kernels::fit::<f32> };
    let program = trace(&profile, helixfit_core::fit::Plan::Quick);
    let ptx = compiler.compile(card, &program)?;
    let Kernel { registers, local_bytes, .. } = Kernel::from_ptx(card, &program, &ptx)?;
    let fitter = match compiler.is_nvcc() {
        // SAFETY: it was just built for this profile and this plan.
        true => unsafe { Fitter::from_ptx(detector, &options, &profile, &ptx) }?,
        false => Fitter::new(detector, &options, &Spec::new(Backend::CudaF32, profile)?)?,
    };
    Ok(Build { compiler, fp64: fp64(&ptx)?, registers, local_bytes, fitter })
}

/// The 99th percentile of the shift in σ, of the parameter for which it is largest.
fn worst_p99(fits: &[Fit], references: &[Fit]) -> String {
    let shifts = Shifts::between(&fits.iter().collect(), &references.iter().collect());
    let worst = shifts.overall().worst_p99().map_or("-".into(), |shift| significant(shift, 2));
    if shifts.lost == 0 { worst } else { format!("{worst} ({} lost)", shifts.lost) }
}
