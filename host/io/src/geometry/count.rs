//! Counting the surfaces of a file without keeping them, to refuse too many in little memory.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

use crate::limits;

/// A part of a JSON file that stands for some surfaces.
pub trait Surfaces {
    fn surfaces(&self) -> usize;
}

impl Surfaces for IgnoredAny {
    fn surfaces(&self) -> usize {
        1
    }
}

/// A list of `T`, of which only the number of surfaces is kept. Parsing stops at the limit.
pub struct Counted<T>(usize, PhantomData<T>);

impl<T> Surfaces for Counted<T> {
    fn surfaces(&self) -> usize {
        self.0
    }
}

impl<'de, T: Deserialize<'de> + Surfaces> Deserialize<'de> for Counted<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(Self(0, PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + Surfaces> Visitor<'de> for Counted<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(item) = list.next_element::<T>()? {
            self.0 += item.surfaces();
            if self.0 > limits::SURFACES {
                return Err(A::Error::custom(too_many()));
            }
        }
        Ok(self)
    }
}

pub fn too_many() -> String {
    format!("the detector has more than the limit of {} surfaces", limits::SURFACES)
}
