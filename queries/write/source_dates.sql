-- When data of kind ?1 was loaded for region ?2 and system ?3, oldest first. If ?4, only whole lists count.
SELECT as_of FROM source
WHERE kind = ?1 AND region_id = ?2 AND os_id = coalesce(?3, 0) AND (whole OR NOT ?4)
ORDER BY as_of
