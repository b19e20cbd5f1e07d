//! What the build said of each case. Unlike the whole suite, this links even if `FACC_CASES` names only a few.

mod reports;
