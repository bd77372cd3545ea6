//! From fits to a decision: the statistics, the verdict, the page, and the merge of shards.

mod browser;
mod command;
mod judge;
mod merge;
mod page;
mod physics;
mod statistics;
mod terminal;
mod verdict;
