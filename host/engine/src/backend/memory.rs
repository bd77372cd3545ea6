//! Sharing a card's memory between CUDA and wgpu, which each keep what they have once taken.

use std::sync::{Mutex, PoisonError};

/// What decides the share of each.
struct Claims {
    /// The user's, in bytes.
    limit: usize,
    /// The bytes that were free when CUDA was first opened, if it has been.
    free: Option<usize>,
    /// Whether wgpu has been opened.
    through_wgpu: bool,
}

impl Claims {
    const NONE: Self = Self { limit: usize::MAX, free: None, through_wgpu: false };

    fn share(&self) -> usize {
        match self.free {
            Some(free) => self.limit.min(free / 2) / if self.through_wgpu { 2 } else { 1 },
            None => self.limit,
        }
    }
}

fn change(edit: impl FnOnce(&mut Claims)) {
    static CLAIMS: Mutex<Claims> = Mutex::new(Claims::NONE);
    let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
    edit(&mut claims);
    helixfit_wgpu::limit_memory(claims.share());
    #[cfg(feature = "cuda")]
    helixfit_device::run::limit_memory(claims.share());
}

/// Keeps what all fitters together hold of a card's memory within this many bytes. Once there is one
/// for CUDA, they take at most half of what was free then. The detector's table and the driver's own
/// memory come on top.
pub fn limit_card_memory(bytes: usize) {
    change(|claims| claims.limit = bytes);
}

/// Hears that a fitter is opened on a card with so many bytes `free`.
#[cfg(feature = "cuda")]
pub(super) fn claim_for_cuda(free: usize) {
    change(|claims| _ = claims.free.get_or_insert(free));
}

/// Hears that one is opened through wgpu, which cannot tell what is free.
pub(super) fn claim_for_wgpu() {
    change(|claims| claims.through_wgpu = true);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuda_and_wgpu_together_keep_within_the_limit_and_half_of_what_is_free() {
        let share = |limit, free, through_wgpu| Claims { limit, free, through_wgpu }.share();
        assert_eq!(share(1000, None, true), 1000);
        assert_eq!(share(1000, Some(4000), false), 1000);
        assert_eq!(share(1000, Some(4000), true), 500);
        assert_eq!(share(Claims::NONE.limit, Some(4000), false), 2000);
        assert_eq!(share(Claims::NONE.limit, Some(4000), true), 1000);
    }
}
