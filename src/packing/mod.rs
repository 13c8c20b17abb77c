//! The cheapest nodes for a set of pods, and a bound on how cheap any could be.

mod branching;
mod cover;
mod exact;
mod greedy;
mod knapsack;
mod load;
mod merged;
mod one_type;
mod patterns;
mod problem;
mod redeal;
mod repack;
mod rounding;
mod solve;
mod stock;
mod variety;
mod work;
mod zones;

pub use one_type::of_one_type;
pub use problem::{CPU, Effort, NodeKind, NodeLimit, Packing, Problem, Shape, Spread, Surcharge};
pub use solve::cheapest;
