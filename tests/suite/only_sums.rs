//! The tests of sums, which link even if `FACC_CASES` names only their cases.

mod sums;
