-- The definitions in the file, but for SQLite's own statistics.
SELECT name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'
