-- The offerings of all types.
SELECT region, zone_id, instance_type FROM offerings ORDER BY region, zone_id, instance_type
