-- The current prices of type :name, as on_demand_prices and spot_prices list them. Those views
-- would scan every price, where listing the regions and systems finds each by its key.
SELECT r.code AS region, z.code AS zone_id, t.name AS instance_type, os.id AS os,
    iif(p.purchase_id = 1, 'spot', 'on-demand') AS capacity_type,
    p.amount / 1e10 AS price, p.currency,
    replace(strftime('%FT%TZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of
FROM instance_type t CROSS JOIN price p CROSS JOIN region r CROSS JOIN os
LEFT JOIN zone z ON z.id = p.zone_key
WHERE t.name = :name AND p.type_id = t.id AND r.id = p.region_id AND os.id = p.os_id
    AND p.region_id IN (SELECT id FROM region) AND p.os_id IN (SELECT id FROM os)
    AND p.purchase_id IN (0, 1)
ORDER BY r.code, os.name, p.purchase_id, z.code
