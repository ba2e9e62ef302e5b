//! The real binary, in small workspaces made for each test.

mod adding;
mod building;
mod checkers;
mod config;
mod copy;
mod diffs;
mod files;
mod fixture;
mod format_1;
mod groups;
mod importing;
mod interactive;
mod layers;
mod listen;
mod machine;
mod outputs;
mod programs;
mod protocols;
mod reports;
mod safety;
mod selecting;
mod shipped_checkers;
mod solutions;
mod stress;
mod verify;
mod watch;
