//! The catalog's formats: what each defines, getting from one to the next, and the checksums.

pub mod migrations;

pub mod objects;
pub mod seal;
pub mod user_objects;
