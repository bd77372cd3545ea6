//! Which measurements make each track, and in what order.

use std::ops::Range;

use helixfit_model::event::TrackId;

/// The tracks of an event, as rows of its tables.
#[derive(Default)]
pub struct Groups {
    groups: Vec<Group>,
    members: Vec<Member>,
}

/// The measurements of one track.
pub struct Group {
    pub id: TrackId,
    /// The particle that left most of them.
    pub particle: Option<TrackId>,
    /// Whether they stand in the order of flight. If not, they are sorted by id.
    pub ordered: bool,
    members: Range<usize>,
}

/// One measurement of a track.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its row among the measurements.
    pub row: usize,
    /// The row of the hit that the track's particle left there.
    pub hit: Option<usize>,
}

impl Groups {
    pub fn push(&mut self, id: TrackId, particle: Option<TrackId>, ordered: bool, of: &[Member]) {
        let members = self.members.len()..self.members.len() + of.len();
        self.members.extend_from_slice(of);
        self.groups.push(Group { id, particle, ordered, members });
    }

    /// Each track with its measurements, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (&Group, &[Member])> {
        self.groups.iter().map(|group| (group, &self.members[group.members.clone()]))
    }
}

/// Sorts `members` by `key`, and says whether that puts each strictly after the one before.
pub fn order_by(members: &mut [Member], key: impl Fn(&Member) -> f64) -> bool {
    members.sort_by(|a, b| key(a).total_cmp(&key(b)));
    members.iter().all(|member| key(member).is_finite())
        && members.is_sorted_by(|a, b| key(a) < key(b))
}
