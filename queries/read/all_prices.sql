-- Every current price.
SELECT region, NULL AS zone_id, instance_type, os, 'on-demand' AS capacity_type, price, currency, as_of
FROM on_demand_prices
UNION ALL
SELECT region, zone_id, instance_type, os, 'spot', price, currency, as_of FROM spot_prices
