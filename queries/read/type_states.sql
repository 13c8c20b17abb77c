-- Each type that the catalog knows, whether any region sells it, and whether one of :regions prices
-- or offers it. :regions is a JSON array, and an empty one takes in every type.
WITH named AS (SELECT id FROM region WHERE code IN (SELECT value FROM json_each(:regions)))
SELECT name, id IN (SELECT type_id FROM offering) OR id IN (
    SELECT type_id FROM price WHERE (region_id, type_id) NOT IN (SELECT region_id, type_id FROM unconfirmed_type)
) AS is_sold, :regions = '[]' OR id IN (
    SELECT type_id FROM price WHERE region_id IN named AND purchase_id IN (0, 1)
    UNION SELECT type_id FROM offering WHERE region_id IN named
) AS is_in_regions
FROM instance_type
WHERE source IS NOT NULL OR id IN (SELECT type_id FROM price UNION SELECT type_id FROM offering)
