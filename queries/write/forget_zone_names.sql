-- Drops the zone names of a region. If the second value is true, the account's own names stay.
UPDATE zone SET name = NULL, own_name = 0, named_at = NULL
WHERE region_id = ? AND NOT (own_name AND ?)
