-- A copy that is migrated for reading stays in memory up to 256 MiB, so most need no temporary file.
PRAGMA cache_size = -262144;
