-- The other products that have prices in each region, on demand or else under commitments.
SELECT DISTINCT r.code AS region, product, purchase_id = 0 AS is_on_demand
FROM meter_price JOIN meter AS m ON m.id = meter_id JOIN region AS r ON r.id = region_id
