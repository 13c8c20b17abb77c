-- The offerings of type :name, or of all types if it is NULL.
SELECT region, zone_id, instance_type FROM offerings WHERE :name IS NULL OR instance_type = :name
ORDER BY region, zone_id, instance_type
