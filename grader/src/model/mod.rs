//! Plain data.

pub mod verdict;
