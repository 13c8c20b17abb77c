-- The commitments, dedicated price and host of type :name in region :region for :os.
-- The views commitment_prices and dedicated_prices would scan all of the region's prices.
SELECT r.code AS region, t.name AS instance_type, NULL AS family, os.name AS os,
    o.tenancy AS tenancy, o.kind || ':' || o.years || 'yr:' || o.payment AS commitment,
    p.upfront / 1e10 AS upfront, p.hourly / 1e10 AS hourly, p.amount / 1e10 AS price,
    p.currency AS currency,
    replace(strftime('%FT%TZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of
FROM region r CROSS JOIN os CROSS JOIN instance_type t CROSS JOIN purchase_option o
CROSS JOIN price p
WHERE r.code = :region AND os.name = :os AND t.name = :name
    AND (o.years IS NOT NULL OR (o.kind = 'on-demand' AND o.tenancy = 'dedicated'))
    AND p.region_id = r.id AND p.os_id = os.id AND p.purchase_id = o.id AND p.type_id = t.id
UNION ALL
SELECT region, NULL, family, NULL, 'host', NULL, NULL, NULL, price, currency, as_of
FROM host_prices WHERE region = :region AND family = substr(:name, 1, instr(:name, '.') - 1)
ORDER BY tenancy DESC, currency, price, commitment
