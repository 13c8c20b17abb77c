-- A whole listing supersedes every earlier source, and any source its own earlier loads.
DELETE FROM source
WHERE kind = :kind AND region_id = :region AND os_id = coalesce(:os, 0) AND as_of <= :until
  AND (:whole OR origin = :origin)
