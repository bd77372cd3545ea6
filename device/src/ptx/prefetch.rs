//! Fetching into a cache what a thread will soon read.
//!
//! `prefetch.global.L1` gains no more than that for the far cache. An asynchronous copy to shared
//! memory does fill the near one. So a few bytes are copied to a *sink* there, which nothing reads.

use super::{Architecture, Emitter, any, put};
use crate::graph::{Address, Cache, Program, Statement};

/// A thread's copies in one group must go to different places, and the sink has so many for each lane.
const PLACES: usize = 10;

fn is_near(statement: &Statement) -> bool {
    matches!(statement, Statement::Prefetch(_, Cache::Near))
}

/// Whether `program` fetches into the near cache, and `architecture` can do so.
pub(super) fn needs_a_sink(program: &Program, architecture: Architecture) -> bool {
    architecture >= Architecture::AMPERE && any(&program.body, &is_near)
}

impl Emitter<'_> {
    /// All warps share it, since shared memory is taken from the near cache.
    pub(super) fn declare_the_sink(&mut self) {
        if self.sunk.is_some() {
            put!(self, ".shared .u32 sink[{}]", PLACES * 32);
            put!(self, ".reg .u32 %sink");
            put!(self, "mov.u32 %sink, sink");
            put!(self, "mad.lo.u32 %sink, %lane, 4, %sink");
        }
    }

    /// Copies that follow each other make one group, which ends unless the `next` statement is one too.
    pub(super) fn prefetch(&mut self, address: &Address, cache: Cache, next: Option<&Statement>) {
        let (_, _, place) = self.access(address, &[]);
        let (Cache::Near, Some(sunk)) = (cache, self.sunk) else {
            return put!(self, "prefetch.global.L2 {place}");
        };
        put!(self, "cp.async.ca.shared.global [%sink+{}], {place}, 4", sunk * 32 * 4);
        self.sunk = Some(if next.is_some_and(is_near) { (sunk + 1) % PLACES } else { 0 });
        if self.sunk == Some(0) {
            put!(self, "cp.async.commit_group");
        }
    }
}
