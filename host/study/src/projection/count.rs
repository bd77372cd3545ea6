//! What the kernels do for some tracks, and the checksum by which kernels are told apart.

use helixfit_core::algebra::{Ff32, Float};
use helixfit_core::batch::Stage;
use helixfit_core::fit::{Plan, Scope};
use helixfit_device::cost::WholeFit;
use helixfit_device::{kernels, ptx};
use helixfit_engine::backend::Format;
use helixfit_engine::fit::Packed;
use helixfit_engine::{Error, Options, Spec};
use helixfit_model::tracks::Tracks;

/// The work of `spec` on a card, unless none of the `tracks` can be fitted.
pub(super) fn work(
    spec: &Spec,
    options: &Options,
    tracks: &Tracks,
) -> Result<Option<WholeFit>, Error> {
    fn in_format<F: Float>(
        spec: &Spec,
        options: &Options,
        tracks: &Tracks,
    ) -> Result<Option<WholeFit>, Error> {
        let attempts = Packed::<f32>::sorted(options, tracks)?.attempts(spec.profile())?;
        Ok(WholeFit::of(spec.profile(), Packed::<F>::sorted(options, tracks)?.work(), &attempts))
    }
    match spec.backend().format() {
        Format::F32 => in_format::<f32>(spec, options, tracks),
        Format::F64 => in_format::<f64>(spec, options, tracks),
        Format::Ff32 => in_format::<Ff32>(spec, options, tracks),
    }
}

/// A CRC-32 of this release's PTX for routing and the filter, in the quick plan under fast math.
pub(super) fn kernel_checksum() -> String {
    let (mut sum, fast) = (flate2::Crc::new(), "fast".parse().expect("it is a profile"));
    for stage in Stage::ALL {
        let program = kernels::stage::<f32>(stage, &fast, Plan::Quick, Scope::default());
        let text = ptx::emit(&program, ptx::Architecture::TURING);
        let code = text.lines().filter(|line| !line.starts_with("//"));
        code.for_each(|line| sum.update(line.as_bytes()));
    }
    format!("{:08x}", sum.sum())
}
