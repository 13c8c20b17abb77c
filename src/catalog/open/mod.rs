//! Getting from a path to a connection that reads a whole catalog, whoever else has the file open.

pub mod clients;
pub mod file;
pub mod header;
pub mod watch;
