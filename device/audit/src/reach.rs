//! What each function reaches through any chain of calls, in memory that is linear in the calls.
//!
//! Functions that call each other in a circle form one group. The groups are numbered so that each
//! follows all that it calls. What a group reaches is then a few ranges of numbers, and one range in
//! a chain or a tree. A sum over a range is the difference of two running totals.

use std::ops::Range;

use foldhash::HashSet;
use petgraph::algo::condensation;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

/// A group that reaches more ranges than this does not keep them. Its callers walk through it.
const MOST_RANGES: usize = 32;

/// The call graph of one module.
pub struct CallGraph {
    /// The functions, group by group.
    order: Vec<usize>,
    groups: Vec<Group>,
    group_of: Vec<usize>,
}

struct Group {
    /// Its own part of the order.
    members: Range<usize>,
    callees: Vec<usize>,
    reached: Option<Vec<Range<usize>>>,
}

impl CallGraph {
    /// From the functions that each function calls.
    pub fn new(callees: &[Vec<usize>]) -> Self {
        let mut calls = DiGraph::<usize, ()>::new();
        (0..callees.len()).for_each(|function| _ = calls.add_node(function));
        for (caller, callees) in callees.iter().enumerate() {
            calls.extend_with_edges(callees.iter().map(|&callee| (caller as u32, callee as u32)));
        }
        let circles = condensation(calls, false);

        let mut graph = Self { order: vec![], groups: vec![], group_of: vec![0; callees.len()] };
        let mut walk = DfsPostOrder::empty(&circles);
        // The circles come with callees before their callers, and a walk should start at the top.
        for top in circles.node_indices().rev() {
            walk.move_to(top);
            while let Some(circle) = walk.next(&circles) {
                let others = circles.neighbors(circle).filter(|&other| other != circle);
                graph.add(&circles[circle], others.map(|other: NodeIndex| circles[other][0]));
            }
        }
        graph
    }

    fn add(&mut self, members: &[usize], callees: impl Iterator<Item = usize>) {
        let (group, start) = (self.groups.len(), self.order.len());
        self.order.extend(members);
        members.iter().for_each(|&function| self.group_of[function] = group);
        let callees = callees.map(|callee| self.group_of[callee]).collect();
        self.groups.push(Group { members: start..self.order.len(), callees, reached: None });
        let reached = self.ranges(members[0]);
        self.groups[group].reached = (reached.len() <= MOST_RANGES).then_some(reached);
    }

    /// Every function, in the order that [`Self::ranges`] refers to.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The parts of the order that hold `function` and all that it reaches, each once.
    pub fn ranges(&self, function: usize) -> Vec<Range<usize>> {
        let (mut ranges, mut seen) = (Vec::new(), HashSet::default());
        let mut pending = vec![self.group_of[function]];
        while let Some(group) = pending.pop() {
            let Group { members, callees, reached } = &self.groups[group];
            if let Some(reached) = reached {
                ranges.extend_from_slice(reached);
            } else {
                ranges.push(members.clone());
                pending.extend(callees.iter().filter(|&&callee| seen.insert(callee)));
            }
        }
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let touch = next.start <= last.end;
            if touch {
                last.end = last.end.max(next.end);
            }
            touch
        });
        ranges.shrink_to_fit();
        ranges
    }

    /// Whether `function` is in a circle with others.
    pub fn is_in_circle(&self, function: usize) -> bool {
        self.groups[self.group_of[function]].members.len() > 1
    }
}

/// A count for each function, summed along the order.
pub struct Totals(Vec<usize>);

impl Totals {
    pub fn new(graph: &CallGraph, count: impl Fn(usize) -> usize) -> Self {
        let running = graph.order.iter().scan(0, |total, &function| {
            *total += count(function);
            Some(*total)
        });
        Self([0].into_iter().chain(running).collect())
    }

    pub fn over(&self, ranges: &[Range<usize>]) -> usize {
        ranges.iter().map(|range| self.0[range.end] - self.0[range.start]).sum()
    }
}
