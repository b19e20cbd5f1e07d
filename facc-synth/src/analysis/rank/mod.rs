//! Scores how likely each candidate is to be a transform, before any is run. It only orders and prunes.
//!
//! `graph` turns a function and its callees into a graph without names, and `network` scores that.
//! `tools/ranker/train.py` makes `weights.json`. `arithmetic` has quicker tests, which need no training.

mod arithmetic;
mod graph;
mod network;

pub(crate) use arithmetic::{has_rotating_nest, is_long_and_sparse, is_uncountable, may_rotate};
pub(crate) use graph::Graph;
pub(crate) use network::Ranker;
