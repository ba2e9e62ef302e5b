//! Reads the user's folders, judges' downloads and the browser's requests into the model.

pub mod cases;
pub mod companion;
mod config;
pub mod download;
mod foreign;
pub mod groups;
mod helpers;
pub mod package;
mod problem;
mod program_folder;
mod select;
mod settings;
mod solution;
mod source;
mod started;
mod submissions;
pub mod templates;
mod toml_table;
mod workspace;

pub use select::Choice;
pub use workspace::{Place, Workspace};
