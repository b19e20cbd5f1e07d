//! The program, as a user runs it.

mod doctor;
mod emit;
mod failed_freeze;
mod folder;
mod freeze;
mod frozen_library;
mod instances;
mod jvm;
mod kept;
mod loops;
mod moved;
mod names;
mod openmp;
mod partial;
mod plugins;
mod profile;
mod report;
mod scan;
mod tune;
mod views;
mod withdrawn;
