pub mod html;
pub mod plot;
pub mod summary;
