-- Drops the names in :region that came from another account.
UPDATE zone SET name = NULL, own_name = 0, named_at = NULL WHERE region_id = :region AND NOT (own_name AND :keep_own)
