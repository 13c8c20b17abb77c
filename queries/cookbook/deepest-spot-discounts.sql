-- The deepest spot discounts on the on-demand price
-- :region = us-east-1
SELECT instance_type, price AS on_demand, spot_price, round(100 * (1 - spot_price / price), 1) AS saving_percent,
    interruption
FROM instance_prices
WHERE region = :region AND os = 'linux' AND spot_price IS NOT NULL AND confirmed
ORDER BY saving_percent DESC, instance_type
LIMIT 20
