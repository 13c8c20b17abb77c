//! The cheapest nodes for a set of pods, and a bound on how cheap any could be.

mod problem;

pub use problem::{
    CPU, Effort, LikeNodes, NodeKind, NodeLimit, Packing, Problem, Shape, Spread, Surcharge,
};
