//! How much of the card's memory the fits of this process may hold.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Card, CudaError};

/// More than this for one session makes nothing faster.
const ENOUGH: usize = 1 << 30;

static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Keeps the arrays of all fits together within this many bytes. Without a limit they take at most
/// half of what was free when the first of them started.
pub fn limit_memory(bytes: usize) {
    LIMIT.store(bytes, Ordering::Relaxed);
}

/// The bytes that each of so many `sessions` may hold.
pub(super) fn share(card: &Card, sessions: usize) -> Result<usize, CudaError> {
    static FREE: OnceLock<Result<usize, CudaError>> = OnceLock::new();
    let free = FREE.get_or_init(|| card.free_memory()).clone()?;
    Ok((LIMIT.load(Ordering::Relaxed).min(free / 2) / sessions).min(ENOUGH))
}
