//! `update` and `import`, for programs.
