//! Pods and the objects that make them.

mod devices;
mod placement;
mod pod;
mod population;
mod resources;
mod sizing;

pub use pod::{kinds, read, template_path};
pub use population::{Census, Counting, PodCount, PodSet, Population, PopulationNote};
pub use resources::LimitRanges;
pub use sizing::Sizing;
