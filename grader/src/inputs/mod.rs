//! Makes, splits and shrinks inputs, to find a failure and then its cause.

mod cause;
mod failing_test;
mod format;
mod locate;
mod shrink;
mod split;
mod stress;

pub use cause::{Finding, debug_rerun};
pub use failing_test::{FailingTest, FailingTests, failing_test, quick_failing_tests};
pub use format::Format;
pub use stress::{Failure, Pass, Search, Stressed, stress};
