//! Questions about a catalog other than a selection. Each gives a typed result, with no layout.

mod age;
mod change;
pub mod diff;
pub mod history;
pub mod info;
pub mod profile;
pub mod rate_diff;
pub mod rates;
mod remark;
pub mod schema;
pub mod view;

pub use age::staleness;
pub use remark::Remark;
