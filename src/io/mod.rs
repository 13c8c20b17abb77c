//! Reading and writing files, whatever they hold.

pub mod atomic;
pub mod delimited;
pub mod environment;
pub mod files;
pub mod spool;
pub mod text;
