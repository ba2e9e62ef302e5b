//! What every layer needs, and that knows nothing of problems.

pub mod cleanup;
pub mod disk;
pub mod files;
pub mod observer;
pub mod parallel;
pub mod staging;
pub mod text;

use std::hash::{DefaultHasher, Hash, Hasher};

/// A short name for a value, which changes when the value does.
pub fn digest(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// For a property test that tries the same cases on every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1753);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
