-- Every price that type :name has had in region :region for :os, as price_history lists them.
-- That view would scan all of the region's past prices.
WITH pool AS (
    SELECT r.id AS region_id, os.id AS os_id, t.id AS type_id
    FROM region r, os, instance_type t WHERE r.code = :region AND os.name = :os AND t.name = :name
), period AS (
    SELECT os_id, purchase_id, zone_key, amount, currency, valid_from, valid_to
    FROM pool CROSS JOIN past_price USING (region_id, os_id, type_id) WHERE purchase_id IN (0, 1)
    UNION ALL
    SELECT os_id, purchase_id, zone_key, amount, currency, valid_from, NULL
    FROM pool CROSS JOIN price USING (region_id, os_id, type_id) WHERE purchase_id IN (0, 1)
)
SELECT :region AS region, z.code AS zone_id, :name AS instance_type, p.os_id AS os,
    iif(p.purchase_id = 1, 'spot', 'on-demand') AS capacity_type,
    p.amount / 1e10 AS price, p.currency,
    replace(strftime('%FT%TZ', nullif(p.valid_from, 0), 'unixepoch'), 'T00:00:00Z', '')
        AS valid_from,
    replace(strftime('%FT%TZ', p.valid_to, 'unixepoch'), 'T00:00:00Z', '') AS valid_to,
    NULL AS change_percent
FROM period p LEFT JOIN zone z ON z.id = p.zone_key
ORDER BY p.purchase_id, z.code, p.valid_from, p.valid_to NULLS LAST
