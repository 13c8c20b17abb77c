-- The offerings of type :name.
SELECT region, zone_id, instance_type FROM offerings WHERE instance_type = :name
ORDER BY region, zone_id
