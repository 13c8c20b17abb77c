-- Offerings and spot prices lie in zones of their own region, and a name means one zone.
WITH known AS MATERIALIZED (
    SELECT r.id, r.code, (SELECT coalesce(sum(DISTINCT 1 << bit), 0) FROM zone WHERE region_id = r.id) AS zone_bits
    FROM region AS r
)
SELECT format('%s has an offering in a zone that it lacks', r.code) FROM known AS r
WHERE EXISTS (SELECT 1 FROM offering AS f WHERE f.region_id = r.id AND f.zone_bits & ~r.zone_bits)
UNION
SELECT format('%s has a price in a zone that it lacks', r.code)
FROM price AS p JOIN region AS r ON r.id = p.region_id LEFT JOIN zone AS z ON z.id = p.zone_key
WHERE p.zone_key <> 0 AND (p.purchase_id <> 1 OR z.region_id IS NOT p.region_id OR z.bit IS NULL)
UNION
SELECT format('the name %s is given to several zones', name) FROM zone WHERE name IS NOT NULL
GROUP BY name HAVING count(*) > 1
