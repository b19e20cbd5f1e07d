//! How data passes between the host and a kernel.
//!
//! A record, a result, and the shared data are each a *row* of 64-bit *cells*. A cell holds a number, an array's length or
//! address, or a *handle*: the host's number for one of its objects, which a kernel can only hand back. An address counts
//! elements from the start of the buffer. An array of objects is an array of rows.

use super::Element;

/// One kind of row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// Its number of cells.
    pub width: u32,
    /// The arrays that it refers to.
    pub arrays: Vec<ArraySlot>,
    /// In a result, the cells that hold a `Float` or a `Double`.
    pub floating: Vec<(u32, Element)>,
}

/// The cells of one array.
#[derive(Clone, Debug, PartialEq)]
pub struct ArraySlot {
    /// The cell of its length.
    pub length: u32,
    /// The cell of its address. There is none if the kernel needs only the length.
    pub address: Option<u32>,
    /// In a result, a cell that is not zero if the array is one of the host's, and so need not be copied.
    pub handle: Option<u32>,
    /// What it holds.
    pub content: Content,
}

/// What an array holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Numbers.
    Numbers(Element),
    /// Rows, one after the other.
    Rows(Layout),
}
