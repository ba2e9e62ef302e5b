//! Reads the user's folders, judges' downloads and the browser's requests into the model.

pub mod cases;
pub mod companion;
mod config;
pub mod download;
mod helpers;
mod problem;
mod select;
mod settings;
mod solution;
pub mod templates;
mod toml_table;
mod workspace;

pub use select::Choice;
pub use workspace::{Place, Workspace};
