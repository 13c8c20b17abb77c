//! The kinds of saved file. Live replies are turned into the same rows.

pub mod aws_cli;
pub mod chips;
mod detect;
pub mod ec2_type;
mod json;
mod json_walk;
mod kip;
mod price_csv;
pub mod price_list;
mod scores;
mod spot_feeds;

pub use detect::{holds_savings_plans, read};
pub use json::read_json;
pub use price_csv::DecimalMarks;
pub use scores::read_scores;
