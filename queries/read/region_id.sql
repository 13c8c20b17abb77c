-- The key of region :code, and whether it has priced types that may not launch.
SELECT id, EXISTS (SELECT 1 FROM unconfirmed_type WHERE region_id = id) AS has_unconfirmed_types
FROM region WHERE code = :code
