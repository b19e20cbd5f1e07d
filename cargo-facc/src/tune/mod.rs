pub mod codelets;
pub mod search;
pub mod space;
pub mod stopwatch;
pub mod store;
pub mod transforms;
