//! AWS's price list, in its three shapes: offer CSV, offer JSON and GetProducts items. And its
//! Savings Plans files, which are laid out alike.

mod book;
mod dimension;
mod offer_csv;
mod offer_json;
mod plans;
mod plans_csv;
mod plans_json;
mod rates;
mod reserved;
mod sheet;
mod sku;

pub use offer_csv::{find_offer_header, read_offer_csv};
pub use offer_json::OfferJson;
pub use plans_csv::{find_plans_header, read_plans_csv};
#[cfg(feature = "aws")]
pub use sku::filters;
