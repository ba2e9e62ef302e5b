//! Reads folders, downloads and requests.

pub mod companion;
pub mod download;
pub mod problem;
pub mod workspace;
