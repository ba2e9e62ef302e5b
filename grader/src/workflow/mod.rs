//! The work of each command.

pub mod changes;
pub mod verify;
