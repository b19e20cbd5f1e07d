//! The program, as a user runs it.

mod doctor;
mod emit;
mod folder;
mod freeze;
mod plugins;
mod profile;
mod report;
mod scan;
mod tune;
