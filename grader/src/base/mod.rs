//! What every layer needs, and that knows nothing of problems.

pub mod cleanup;
pub mod parallel;
pub mod text;
