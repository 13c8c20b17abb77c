-- The types whose spot price differs most between zones
-- :region = us-east-1
SELECT instance_type, count(*) AS zones, min(price) AS lowest, max(price) AS highest,
    round(100 * (max(price) / min(price) - 1), 1) AS spread_percent
FROM spot_prices JOIN zones USING (region, zone_id)
WHERE region = :region AND os = 'linux' AND zone_type = 'availability-zone'
GROUP BY instance_type, currency
HAVING count(*) > 1
ORDER BY spread_percent DESC, instance_type
LIMIT 20
