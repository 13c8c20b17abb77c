//! `update` and `import`: loading data into a catalog file.

pub mod ingestion;
