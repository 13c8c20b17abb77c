-- What has or has had a price in region ?1, system ?2 and purchase option ?3: by zone (?4), or else not.
SELECT type_id, zone_key, t.name, z.code AS zone FROM (
    SELECT DISTINCT * FROM (
        SELECT type_id, zone_key FROM price WHERE (region_id, os_id, purchase_id) = (?1, ?2, ?3)
        UNION ALL SELECT type_id, zone_key FROM past_price WHERE (region_id, os_id, purchase_id) = (?1, ?2, ?3)
    )
) JOIN instance_type AS t ON t.id = type_id LEFT JOIN zone AS z ON z.id = zone_key
WHERE (zone_key <> 0) = ?4
