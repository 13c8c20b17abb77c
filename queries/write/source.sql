-- Records what was loaded.
INSERT OR REPLACE INTO source
VALUES (:kind, :region, coalesce(:os, 0), :origin, :as_of, :row_count, :whole, :version)
