-- The types that a zone lacks although its region offers them
-- :zone = use1-az5
SELECT o.instance_type, count(*) AS zones_with_it
FROM offerings AS o
WHERE o.region = (SELECT region FROM offerings WHERE zone_id = :zone)
GROUP BY o.instance_type
HAVING NOT max(o.zone_id = :zone)
ORDER BY o.instance_type
