-- The date of the newest data of one kind.
SELECT max(as_of) FROM source WHERE kind = :kind AND region_id = :region AND os_id = coalesce(:os, 0)
