//! The corpus: what the build said of each case, and how its adapters behave beside the originals.

#[cfg(feature = "default")]
mod checked;
#[cfg(feature = "default")]
mod constructors;
#[cfg(feature = "default")]
mod containers;
#[cfg(feature = "default")]
mod conventions;
#[cfg(feature = "default")]
mod cpp;
mod faults;
#[cfg(feature = "default")]
mod found;
#[cfg(feature = "default")]
mod gains;
mod grids;
#[cfg(feature = "default")]
mod guards;
mod harness;
mod integers;
#[cfg(feature = "default")]
mod masked;
#[cfg(feature = "default")]
mod misread;
#[cfg(feature = "default")]
mod objects;
#[cfg(feature = "default")]
mod placed;
#[cfg(feature = "default")]
mod primed;
mod real;
#[cfg(feature = "default")]
mod regions;
mod relatives;
#[cfg(feature = "default")]
mod reporting;
#[cfg(feature = "default")]
mod reports;
#[cfg(feature = "default")]
mod results;
#[cfg(feature = "default")]
mod rotated;
#[cfg(feature = "default")]
mod routing;
mod shapes;
#[cfg(feature = "default")]
mod shared;
#[cfg(feature = "default")]
mod sided;
#[cfg(feature = "default")]
mod soundness;
#[cfg(feature = "default")]
mod sums;
#[cfg(feature = "default")]
mod tables;
#[cfg(feature = "default")]
mod twins;
#[cfg(feature = "default")]
mod unusual;
#[cfg(feature = "default")]
mod worked;
