//! `select` on the baked-in data.

mod answers;
mod batch;
mod surroundings;
