//! The program, as a user runs it.

mod doctor;
mod emit;
mod folder;
mod freeze;
mod frozen_library;
mod plugins;
mod profile;
mod report;
mod scan;
mod tune;
mod views;
mod withdrawn;
