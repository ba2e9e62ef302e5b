//! Plain data: what a problem is, and what judging it gives. Nothing here touches a file.

mod problem;
mod settings;
mod verdict;

pub use problem::*;
pub use settings::*;
pub use verdict::*;
