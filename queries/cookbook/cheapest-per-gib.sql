-- The cheapest memory, among types with at least so many GiB
-- :region = us-east-1
-- :min_gib = 64
SELECT instance_type, vcpus, memory_mib / 1024.0 AS memory_gib, price,
    round(price * 730 * 1024 / memory_mib, 3) AS per_gib_month, currency
FROM instance_prices
WHERE region = :region AND os = 'linux' AND memory_mib >= :min_gib * 1024 AND confirmed
ORDER BY currency DESC, per_gib_month, price, instance_type
LIMIT 20
