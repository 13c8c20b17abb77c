-- The interruption bands, with the date of their latest list.
SELECT r.code AS region, os_id AS os, (
    SELECT coalesce(max(as_of), 0) FROM source AS s WHERE (kind, s.region_id, s.os_id) = ('spot-interruptions', r.id, k.os_id)
) AS as_of, t.name, band, max_percent, saving_percent
FROM spot_risk AS k JOIN region AS r ON r.id = k.region_id JOIN instance_type AS t ON t.id = k.type_id
ORDER BY 1, 2
