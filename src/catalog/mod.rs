//! The SQLite file: opening, reading and writing it. No other module sees rusqlite.

#[macro_use]
mod sql;

mod cache;
mod connection;
pub mod cookbook;
mod derive;
mod draft;
mod facts;
mod failure;
mod functions;
mod guard;
pub mod notes;
mod open;
pub mod places;
mod price;
mod query_table;

mod raw;
mod read;
mod region;
mod schema;
mod search;
mod store;
mod upgrade;
mod verify;
mod write;

pub use draft::{Draft, SqliteOptions};
pub use facts::TypeFacts;
pub use open::header::is_sqlite;
pub use price::{NoPrice, PriceBook, Quote, Rate};
pub use query_table::{ColumnType, QueryTable};
pub use raw::RowSink;
pub use read::*;
pub use region::{Ranking, RegionData, ZoneData};
pub use search::{Confirmation, Interruption, Offer, Search, Source, Stage, Tariff, ZoneScope};
pub use store::{BAKED_IN_NAME, Store};
pub use write::*;
