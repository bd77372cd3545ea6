//! From fits to a decision: the statistics, the verdict, the page, and the merge of shards.

mod browser;
mod command;
mod merge;
mod page;
mod statistics;
mod terminal;
mod verdict;
