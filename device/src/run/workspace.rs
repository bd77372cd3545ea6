//! Memory on the card that is used again from one launch to the next, with a stream of its own.

use std::array::from_fn;

use bytemuck::Pod;
use cust::memory::{AsyncCopyDestination, DeviceBuffer, LockedBuffer};
use cust::stream::{Stream, StreamFlags};

use crate::CudaError;

/// Every array starts on a multiple of this.
const ALIGNMENT: usize = 256;

/// Every launch has a counter of items. The first [`ALIGNMENT`] bytes hold such counters.
const COUNTER_BYTES: usize = 4;

/// One array in a [`Workspace`].
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// Where it is in the card's memory.
    pub(super) address: u64,
    start: usize,
    bytes: usize,
}

/// The arrays of one launch. Copies go through pinned memory, so that those of several threads'
/// workspaces overlap with each other and with their kernels.
pub struct Workspace {
    pub(super) stream: Stream,
    card: DeviceBuffer<u8>,
    pinned: LockedBuffer<u8>,
    /// The bytes of the counters that are no longer 0.
    counted: usize,
}

// SAFETY: the pinned buffer is plain memory that this workspace alone points to.
#[allow(unsafe_code)]
unsafe impl Send for Workspace {}

impl Workspace {
    /// An empty one, on this thread's card.
    pub fn new() -> Result<Self, CudaError> {
        Ok(Self {
            stream: Stream::new(StreamFlags::NON_BLOCKING, None)?,
            card: DeviceBuffer::zeroed(0)?,
            pinned: LockedBuffer::new(&0, 0)?,
            counted: 0,
        })
    }

    /// Starts to copy `inputs` to the card, and makes room behind them for arrays of the sizes in
    /// `others`, which hold anything. The regions of an earlier call are gone.
    pub fn fill<const I: usize, const O: usize>(
        &mut self,
        inputs: [&[u8]; I],
        others: [usize; O],
    ) -> Result<([Region; I], [Region; O]), CudaError> {
        let regions = self.lay_out(&inputs, &others)?;
        Ok((from_fn(|i| regions[i]), from_fn(|i| regions[I + i])))
    }

    /// The same for any numbers of them. The regions of the `inputs` come first.
    #[allow(unsafe_code)]
    pub fn lay_out(
        &mut self,
        inputs: &[&[u8]],
        others: &[usize],
    ) -> Result<Vec<Region>, CudaError> {
        let mut end = ALIGNMENT;
        let sizes = inputs.iter().map(|input| input.len()).chain(others.iter().copied());
        let place = |bytes: usize| {
            let start = end;
            end += bytes.next_multiple_of(ALIGNMENT);
            Region { address: 0, start, bytes }
        };
        let mut regions: Vec<_> = sizes.map(place).collect();
        let copied = regions.get(inputs.len()).map_or(end, |region| region.start);

        self.wait()?;
        if self.card.len() < end {
            self.card = DeviceBuffer::zeroed(0)?;
            // SAFETY: any bytes are valid `u8`s, and a kernel writes an array before it reads it.
            self.card = unsafe { DeviceBuffer::uninitialized(end + end / 8) }?;
        }
        self.reserve_pinned(copied)?;
        self.pinned[..ALIGNMENT].fill(0);
        self.counted = 0;
        for (region, input) in regions.iter().zip(inputs) {
            self.pinned[region.start..][..region.bytes].copy_from_slice(input);
        }
        // SAFETY: both buffers are changed or freed only after the stream has been waited for.
        unsafe { self.card.index(..copied).async_copy_from(&self.pinned[..copied], &self.stream) }?;
        regions.iter_mut().for_each(|region| region.address = self.address() + region.start as u64);
        Ok(regions)
    }

    /// Starts to copy `bytes` to `region`, which has their size. That spares the host a copy of its
    /// own, but is quick only from [`Pinned`](super::Pinned) memory.
    ///
    /// # Safety
    ///
    /// They must stay as they are until this workspace has been waited for.
    #[allow(unsafe_code)]
    pub unsafe fn upload(&mut self, region: Region, bytes: &[u8]) -> Result<(), CudaError> {
        let mut to = self.card.index(region.start..region.start + region.bytes);
        // SAFETY: the caller's promise.
        Ok(unsafe { to.async_copy_from(bytes, &self.stream) }?)
    }

    /// Waits until all that was started in it is done.
    pub fn wait(&self) -> Result<(), CudaError> {
        Ok(self.stream.synchronize()?)
    }

    /// The same, and gives the host's copy back.
    pub fn unpin(&mut self) -> Result<(), CudaError> {
        self.wait()?;
        self.pinned = LockedBuffer::new(&0, 0)?;
        Ok(())
    }

    /// Waits for the stream, and copies `region` into `to`, which has its size.
    pub fn fetch<T: Pod>(&mut self, region: Region, to: &mut [T]) -> Result<(), CudaError> {
        bytemuck::cast_slice_mut(to).copy_from_slice(self.download(&[region])?[0]);
        Ok(())
    }

    /// Waits for the stream, and gives the bytes of these `regions`. They come in one copy with all
    /// that lies between them, as the driver takes one call at a time from all threads.
    #[allow(unsafe_code)]
    pub fn download(&mut self, regions: &[Region]) -> Result<Vec<&[u8]>, CudaError> {
        let start = regions.iter().map(|region| region.start).min().unwrap_or(0);
        let end = regions.iter().map(|region| region.start + region.bytes).max().unwrap_or(0);
        if start < end {
            self.reserve_pinned(end - start)?;
            let (from, to) = (self.card.index(start..end), &mut self.pinned[..end - start]);
            // SAFETY: the copy is waited for at once.
            unsafe { from.async_copy_to(to, &self.stream) }?;
        }
        self.wait()?;
        Ok(regions.iter().map(|it| &self.pinned[it.start - start..][..it.bytes]).collect())
    }

    fn address(&self) -> u64 {
        self.card.as_device_ptr().as_raw()
    }

    /// The address of a counter that will be 0 for the next launch.
    #[allow(unsafe_code)]
    pub(super) fn fresh_counter(&mut self) -> Result<u64, CudaError> {
        if self.counted == ALIGNMENT {
            // SAFETY: the buffer is freed only after the stream has been waited for.
            unsafe { self.card.index(..ALIGNMENT).set_8_async(0, &self.stream) }?;
            self.counted = 0;
        }
        self.counted += COUNTER_BYTES;
        Ok(self.address() + (self.counted - COUNTER_BYTES) as u64)
    }

    fn reserve_pinned(&mut self, bytes: usize) -> Result<(), CudaError> {
        if self.pinned.len() < bytes {
            self.wait()?;
            self.pinned = LockedBuffer::new(&0, bytes + bytes / 8)?;
        }
        Ok(())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // A copy may still be under way. If the wait fails, the context is dead and so is the copy.
        let _ = self.stream.synchronize();
    }
}
