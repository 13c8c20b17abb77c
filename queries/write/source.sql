-- Records what was loaded.
INSERT OR REPLACE INTO source (kind, region_id, os_id, origin, as_of, row_count, whole, version)
VALUES (?, ?, coalesce(?, 0), ?, ?, ?, ?, ?)
