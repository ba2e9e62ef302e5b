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
