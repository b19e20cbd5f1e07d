//! Turns results into text, SVG and HTML. Nothing here measures or builds.

pub mod diagnostic;
pub mod html;
pub mod jvm;
pub mod plot;
pub mod report;
pub mod speedups;
pub mod table;
pub mod tuning;
