//! From fits to a decision: the statistics, the verdict, the page, and the merge of shards.

mod beam_line;
mod browser;
mod command;
mod experiments;
mod judge;
mod merge;
mod page;
mod physics;
mod readme;
mod statistics;
mod terminal;
mod verdict;
