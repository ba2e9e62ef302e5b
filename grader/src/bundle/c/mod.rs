//! Pastes the user's headers into a C or C++ solution, each where it is included.
//!
//! Macros and conditions are left for the judge's compiler. Files are bytes, as a comment in
//! GBK or Shift-JIS is no error in these languages.

mod conditions;
mod declarations;
mod lex;
mod paste;
mod print;
mod search;
mod unused;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use search::Search;

use super::{Bundle, Keep, Layout};
use paste::Pasted;

/// A solution with the user's headers in their places.
pub struct Sources {
    pasted: Pasted,
}

impl Sources {
    /// `files_read` lists the files that the compiler reads for the solution, on one judge or
    /// another. It is called only where that is in doubt, as under a condition.
    pub fn read(
        solution: &Path,
        search: &Search,
        files_read: impl Fn() -> Result<Vec<PathBuf>>,
    ) -> Result<Self> {
        Ok(Self { pasted: paste::solution(solution, search, &files_read)? })
    }

    pub fn bundle(&self, keep: Keep, layout: Layout) -> Bundle {
        let lines = match keep {
            Keep::Named | Keep::Reached => unused::without_unused_headers(&self.pasted),
            Keep::Modules | Keep::Libraries => self.pasted.lines.clone(),
        };
        print::bundle(&self.pasted, &lines, layout)
    }
}
