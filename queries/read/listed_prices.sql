-- The current prices of region :region as they are stored: of system :os and type :name, unless
-- those are NULL. The views would scan the region's prices, where this finds a type's by their key.
SELECT r.code AS region, z.code AS zone_id, t.name AS instance_type, NULL AS family, os.id AS os,
    iif(o.years IS NULL AND o.tenancy = 'shared', o.kind, NULL) AS capacity_type, o.tenancy,
    o.kind || ':' || o.years || 'yr:' || o.payment AS commitment,
    p.upfront / 1e10 AS upfront, p.hourly / 1e10 AS hourly, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%FT%TZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of,
    NULL AS product, NULL AS detail, NULL AS unit, NULL AS above
FROM region AS r CROSS JOIN os CROSS JOIN purchase_option AS o CROSS JOIN price AS p
CROSS JOIN instance_type AS t LEFT JOIN zone AS z ON z.id = p.zone_key
WHERE r.code = :region AND (:os IS NULL OR os.id = :os) AND {of_type}
    AND (p.region_id, p.os_id, p.purchase_id) = (r.id, os.id, o.id) AND t.id = p.type_id
UNION ALL
SELECT region, NULL, NULL, family, NULL, NULL, 'host', NULL, NULL, NULL, price, currency, as_of, NULL, NULL, NULL, NULL
FROM host_prices WHERE region = :region AND (:name IS NULL OR family = substr(:name, 1, instr(:name, '.') - 1))
UNION ALL
SELECT r.code, NULL, NULL, NULL, NULL, NULL, 'shared', o.kind || ':' || o.years || 'yr:' || o.payment,
    NULL, NULL, p.amount / 1e10, p.currency, replace(strftime('%FT%TZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', ''),
    m.product, m.detail, m.unit, p.above
FROM region AS r CROSS JOIN meter_price AS p CROSS JOIN meter AS m CROSS JOIN purchase_option AS o
WHERE :name IS NULL AND r.code = :region AND (p.region_id, m.id, o.id) = (r.id, p.meter_id, p.purchase_id)
    AND p.valid_to IS NULL
