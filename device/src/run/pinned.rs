//! Host memory that the card can read by itself, while the host goes on.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::Arc;

use allocator_api2::alloc::{AllocError, Allocator, Layout};
use cust::memory::{cuda_free_locked, cuda_malloc_locked};

use crate::Card;

/// An allocator of page-locked memory for this card. Each of its calls is slow.
pub struct Pinned(pub Arc<Card>);

// SAFETY: a block is the driver's until it is freed, whatever becomes of this allocator, and has the
// size and the alignment that were asked for.
unsafe impl Allocator for Pinned {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        self.0.make_current().map_err(|_| AllocError)?;
        // SAFETY: the bytes are handed on without being read.
        let start = unsafe { cuda_malloc_locked::<u8>(layout.size().max(1)) };
        let start = start.ok().and_then(NonNull::new).ok_or(AllocError)?;
        assert!(start.addr().get().is_multiple_of(layout.align()), "pinned memory is aligned");
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    unsafe fn deallocate(&self, start: NonNull<u8>, _: Layout) {
        // SAFETY: it came from `allocate`. If the context is dead, its memory has gone with it.
        let _ = (self.0.make_current(), unsafe { cuda_free_locked(start.as_ptr()) });
    }
}
