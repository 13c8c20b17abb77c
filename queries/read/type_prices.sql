-- The current prices of type :name.
SELECT region, NULL AS zone_id, instance_type, os, 'on-demand' AS capacity_type, price, currency, as_of
FROM on_demand_prices WHERE instance_type = :name
UNION ALL
SELECT region, zone_id, instance_type, os, 'spot', price, currency, as_of FROM spot_prices WHERE instance_type = :name
ORDER BY region, os, capacity_type, zone_id
