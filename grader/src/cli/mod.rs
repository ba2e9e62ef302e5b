//! Commands, reports and the terminal.

pub mod clipboard;
pub mod commands;
pub mod report;
pub mod suggest;
pub mod terminal;
