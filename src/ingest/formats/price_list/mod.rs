//! AWS's price list, in its three shapes: offer CSV, offer JSON and GetProducts items. And its
//! Savings Plans files, which are laid out alike.

mod offer_json;
mod offers;
mod plans;
mod plans_json;
pub mod sheet;
pub mod sku;
mod usage_type;

pub use offer_json::OfferJson;
