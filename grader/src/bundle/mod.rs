//! Makes the one file that a judge takes, of a solution and the user's library.
//!
//! What a solution reaches is found by reading, not by compiling. That is quick but can err, so
//! a bundle can be had at several levels of [`Keep`] and the caller takes the first that compiles.

mod c;
mod copy;
mod minify;
mod notice;
mod python;
mod rust;
mod source_map;
mod sources;

pub use copy::{Check, Paste, Request, USUAL_SIZE_LIMIT, Warning, paste};
pub use source_map::SourceMap;
pub use sources::Sources;

/// Only a file that includes itself nests deeper.
const DEEPEST_INCLUDE: usize = 64;

/// How much of a library is pasted, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Keep {
    /// As `Reached`, less the imports from the judge's crates that no pasted code names. One of
    /// those may be a trait whose methods are called, but most serve code that was left out.
    Named,
    /// The items that the solution reaches.
    Reached,
    /// The whole of each module that it reaches.
    Modules,
    /// The whole of each library that it reaches.
    Libraries,
}

impl Keep {
    pub const ALL: [Self; 4] = [Self::Named, Self::Reached, Self::Modules, Self::Libraries];
}

/// How the library is printed. The solution is always printed as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Readable,
    Minified,
}

#[derive(Default)]
pub struct Bundle {
    pub text: Vec<u8>,
    pub map: SourceMap,
    /// The crates that the text uses and does not hold.
    pub needs: Vec<rust::Need>,
    /// Pasted code that may mean something else here, in a sentence each.
    pub doubts: Vec<String>,
}
