-- The named zones, with the date of their region's latest names.
SELECT r.code AS region, max(coalesce(named_at, 0)) OVER (PARTITION BY region_id) AS named_at, z.code, name, kind, state
FROM (SELECT id, code FROM region) AS r JOIN zone AS z ON z.region_id = r.id
WHERE name IS NOT NULL ORDER BY r.code, z.code
