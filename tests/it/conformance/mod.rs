//! Against answer keys that are not part of the project. A test without its key shows as ignored.

mod analysis;
mod charges;
mod chromium;
mod cost;
mod cpu_flags;
mod import;
mod kip;
#[cfg(feature = "aws")]
mod moto;
mod node_pools;
mod plan;
mod pods;
mod prices;
mod reference;
mod scheduler;
mod spot;
mod usage;
mod workloads;
