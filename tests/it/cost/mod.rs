//! `ec2db cost`. Expected amounts are worked out by hand from `data/bootstrap/on-demand-prices.csv`
//! and from the prices that a test loads.

mod advice;
mod cases;
mod commitments;
mod groups;
mod invariance;
mod library;
mod limits;
mod output;
mod prices;
pub mod support;
