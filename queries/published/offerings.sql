-- The types of each zone whose offerings are known. A zone that offers none has one row, without a type.
SELECT r.code AS region, offered_at, z.code AS zone, t.name
FROM zone AS z JOIN region AS r ON r.id = z.region_id
LEFT JOIN offering AS f ON f.region_id = z.region_id AND f.zone_bits >> z.bit & 1
LEFT JOIN instance_type AS t ON t.id = f.type_id
WHERE offered_at IS NOT NULL ORDER BY r.code, offered_at
