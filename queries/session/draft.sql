-- A draft that fails is thrown away, so it needs no journal file. Publishing syncs it and checks its keys.
PRAGMA journal_mode = MEMORY;
PRAGMA synchronous = OFF;
PRAGMA foreign_keys = OFF;
PRAGMA cache_size = -8192;
