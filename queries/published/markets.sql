-- Each market and grain that has or has had prices in a region.
SELECT r.code AS region, os_id AS os, purchase_id, by_zone FROM (
    -- A plain UNION would sort the whole history in memory.
    SELECT DISTINCT * FROM (
        SELECT region_id, os_id, purchase_id, zone_key <> 0 AS by_zone FROM price
        UNION ALL SELECT region_id, os_id, purchase_id, zone_key <> 0 FROM past_price
    )
) JOIN region AS r ON r.id = region_id
