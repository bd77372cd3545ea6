//! What the fit tells an algebra that wants to know where it is. Other algebras ignore it, at no
//! cost.

use std::panic::Location;

use super::Algebra;
use crate::function::Function;
use crate::profile::{Family, Site};

/// A stage of the fit. Every operation belongs to exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Part {
    Inputs,
    Stepper,
    Surfaces,
    Material,
    Filter,
    Smoother,
    Results,
}

impl Part {
    /// Every part, with its name in a spec.
    pub const NAMES: [(&str, Self); 7] = [
        ("inputs", Self::Inputs),
        ("stepper", Self::Stepper),
        ("surfaces", Self::Surfaces),
        ("material", Self::Material),
        ("filter", Self::Filter),
        ("smoother", Self::Smoother),
        ("results", Self::Results),
    ];

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// What is computed there.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::Inputs => "geometry, measurements and seeds, as they are read",
            Self::Stepper => "the flight to the next surface, with its derivatives",
            Self::Surfaces => "between bound and global coordinates",
            Self::Material => "scattering and energy loss",
            Self::Filter => "the forward filter",
            Self::Smoother => "the backward filter and the combination",
            Self::Results => "the parameters and the covariance, as they are written",
        }
    }

    /// What `algebra` computes belongs to this part until the result is dropped.
    #[inline(always)]
    pub fn enter<A: Algebra>(self, algebra: A) -> Within<A> {
        Within { algebra, outer: algebra.switch_to(self) }
    }
}

/// A stay in one [`Part`].
#[must_use]
pub struct Within<A: Algebra> {
    algebra: A,
    outer: Part,
}

impl<A: Algebra> Drop for Within<A> {
    #[inline(always)]
    fn drop(&mut self) {
        self.algebra.switch_to(self.outer);
    }
}

/// A call that a profile can make approximate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The site that makes it.
    pub site: Site,
    /// The setting that governs it.
    pub family: Family,
    /// What is called.
    pub function: Function,
    /// Where it stands in the source.
    pub place: &'static Location<'static>,
}
