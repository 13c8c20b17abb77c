-- Each type that the catalog knows, and whether some region sells it.
SELECT name, id IN (SELECT type_id FROM offering) OR id IN (
    SELECT type_id FROM price WHERE (region_id, type_id) NOT IN (SELECT region_id, type_id FROM unconfirmed_type)
) AS sold
FROM instance_type
WHERE source IS NOT NULL OR id IN (SELECT type_id FROM price UNION SELECT type_id FROM offering)
