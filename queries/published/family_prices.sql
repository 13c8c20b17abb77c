-- The prices of hosts and of CPU credits. A credit has no date of its own, and takes that of its latest list.
SELECT r.code AS region, NULL AS os, as_of, EXISTS (
    SELECT 1 FROM source AS s WHERE (kind, s.region_id, s.as_of, whole) = ('host-prices', r.id, h.as_of, 1)
) AS is_whole, family, amount, h.currency
FROM host_price AS h JOIN region AS r ON r.id = h.region_id
UNION ALL
SELECT r.code, os_id, (
    SELECT coalesce(max(as_of), 0) FROM source AS s WHERE (kind, s.region_id, s.os_id) = ('credit-prices', r.id, c.os_id)
), FALSE, family, amount, c.currency
FROM credit_price AS c JOIN region AS r ON r.id = c.region_id
ORDER BY 1, 2, 3
