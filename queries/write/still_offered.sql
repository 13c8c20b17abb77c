-- The name of type ?2, unless the offerings of region ?1 are known and lack it.
SELECT name FROM instance_type WHERE id = ?2 AND (
    EXISTS (SELECT 1 FROM offering WHERE region_id = ?1 AND type_id = ?2 AND zone_bits <> 0)
    OR NOT EXISTS (SELECT 1 FROM offering WHERE region_id = ?1)
)
