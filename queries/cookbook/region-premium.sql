-- How much more each region costs than a base region, over the types that both sell
-- :base = us-east-1
SELECT other.region, count(*) AS types, round(100 * (avg(other.price / base.price) - 1), 1) AS premium_percent
FROM instance_prices AS base JOIN instance_prices AS other USING (instance_type, os, currency)
WHERE base.region = :base AND other.region <> :base AND os = 'linux' AND base.confirmed AND other.confirmed
GROUP BY other.region
ORDER BY premium_percent, other.region
