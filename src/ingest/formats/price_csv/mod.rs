//! A plain table of prices, as a spreadsheet or a script saves it. It merges row by row.

mod amount;
mod layout;
pub mod other_prices;
mod rows;

pub use amount::{DecimalMarks, is_blank};
pub use layout::{find_header, missing_header};
pub use rows::read;
