-- Forgets the sources of kind ?1, region ?2 and system ?3 up to the date ?4 that a new one supersedes:
-- all of them if it is whole (?5), and else those from its own origin ?6.
DELETE FROM source
WHERE kind = ?1 AND region_id = ?2 AND os_id = coalesce(?3, 0) AND as_of <= ?4 AND (?5 OR origin = ?6)
