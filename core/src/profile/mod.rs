//! What the arithmetic is: which calls are approximate, and which formulas are used.
//!
//! A profile belongs to one kernel, and gives the same bits on every backend.

mod parse;
mod site;

pub use parse::{SettingError, nearest};
pub use site::{Family, Site};
use strum::{IntoStaticStr, VariantArray};

/// The choices that change a fit's bits. The default is exact and stable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Profile {
    /// For each site, one bit for each family that is approximate there.
    approximate: [u8; Site::ALL.len()],
    /// The site that every call counts for, in a profile that [`Self::as_at`] has made.
    pub(crate) borrower: Option<Site>,
    /// Whether subnormal numbers are flushed to zero.
    pub ftz: bool,
    /// How a track gets from one surface to the next.
    pub stepper: StepperKind,
    /// Whether the stable stepper is a helix even in a field map.
    helix: bool,
    /// How its covariance is carried and smoothed.
    pub filter: FilterKind,
    /// How the textbook filter is smoothed.
    pub smoother: SmootherKind,
    /// What the two-filter smoother takes the weighted mean of.
    pub combine: CombineKind,
    /// How its polar angle becomes a direction.
    pub direction: DirectionKind,
    /// Whose arithmetic orders its hits, seeds it and lists its surfaces.
    pub route: RouteKind,
}

/// The arithmetic of [routing](crate::route).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum RouteKind {
    /// That of the fit.
    #[default]
    Own,
    /// Exact `f64` on the host, so that only the fit differs from the reference.
    F64,
}

/// A formulation of the transport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum StepperKind {
    /// A helix that never divides by the curvature, or in a field map Runge-Kutta steps that add up
    /// small changes.
    #[default]
    Stable,
    /// A helix as it is usually written.
    Textbook,
    /// Fourth-order Runge-Kutta-Nyström steps.
    Rk4,
}

/// A formulation of the Kalman filter and smoother.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum FilterKind {
    /// Factors of the covariance forward, and of the information backward.
    #[default]
    Stable,
    /// The covariance in Joseph's form both ways, combined by three inverses.
    Textbook,
}

/// A smoother for the textbook filter. The stable filter has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum SmootherKind {
    /// A second filter that runs backward, as in traccc's Kalman fitter.
    #[default]
    TwoFilter,
    /// The modified Bryson-Frazier smoother, as in traccc's CUDA chain.
    Mbf,
}

/// What the textbook's two-filter smoother takes the weighted mean of. The others have no such step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum CombineKind {
    /// The two filters' parameter vectors, as traccc does.
    #[default]
    Absolute,
    /// Their differences from the forward one, which is the same but for rounding.
    Differences,
}

/// A way from θ to its sine and cosine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum DirectionKind {
    /// Directly.
    #[default]
    Theta,
    /// Through the pseudorapidity: cos θ = tanh η.
    Eta,
}

impl Profile {
    /// The default, as a constant.
    pub const EXACT: Self = Self {
        approximate: [0; Site::ALL.len()],
        borrower: None,
        ftz: false,
        stepper: StepperKind::Stable,
        helix: false,
        filter: FilterKind::Stable,
        smoother: SmootherKind::TwoFilter,
        combine: CombineKind::Absolute,
        direction: DirectionKind::Theta,
        route: RouteKind::Own,
    };

    /// Whether calls of `family` at `site` are approximate.
    #[inline(always)]
    pub fn is_approximate(&self, family: Family, site: Site) -> bool {
        self.approximate[site as usize] >> family as u8 & 1 == 1
    }

    /// Makes the calls of `family` at `site` approximate or exact.
    pub fn set(&mut self, family: Family, site: Site, approximate: bool) {
        let bits = &mut self.approximate[site as usize];
        *bits = *bits & !(1 << family as u8) | u8::from(approximate) << family as u8;
    }

    /// Makes every call of `family` approximate or exact.
    pub fn set_everywhere(&mut self, family: Family, approximate: bool) {
        for site in Site::with(family) {
            self.set(family, site, approximate);
        }
    }

    /// The stable formulas, with the calls of every site as this profile has those of `site`. Routing
    /// borrows the fit's helix and surfaces through it.
    #[inline]
    pub fn as_at(&self, site: Site) -> Self {
        Self {
            approximate: [self.approximate[site as usize]; _],
            borrower: Some(site),
            ftz: self.ftz,
            ..Self::EXACT
        }
    }

    /// Whether it takes one helix from each surface to the next, even in a field map.
    #[inline(always)]
    pub fn is_a_helix(&self) -> bool {
        self.stepper == StepperKind::Textbook || (self.stepper == StepperKind::Stable && self.helix)
    }

    /// Whether it needs NVIDIA's approximate instructions or flush-to-zero, which exist only in
    /// single precision and are modelled on a CPU.
    pub fn departs_from_ieee(&self) -> bool {
        *self != self.formulation()
    }

    /// The same formulas with every approximation, as the preset `fast` has them.
    pub fn with_fast_math(mut self) -> Self {
        Family::ALL.into_iter().for_each(|family| self.set_everywhere(family, true));
        Self { ftz: true, ..self }
    }

    /// The profile of its reference: exact, with the same stepper, filter and smoother.
    pub fn reference(&self) -> Self {
        let Self { stepper, helix, filter, smoother, .. } = *self;
        Self { stepper, helix, filter, smoother, ..Self::EXACT }
    }

    /// The same formulas in exact arithmetic.
    pub fn formulation(&self) -> Self {
        Self { approximate: Default::default(), ftz: false, ..*self }
    }
}
