-- The cheapest instance with a whole GPU of one model, region by region
-- :gpu = t4
SELECT region, instance_type, gpus, price, currency
FROM (
    SELECT *, row_number() OVER (PARTITION BY region, currency ORDER BY price, instance_type) AS place
    FROM instance_prices WHERE os = 'linux' AND gpu_model = lower(:gpu) AND gpus >= 1 AND confirmed
)
WHERE place = 1
ORDER BY currency DESC, price, region
