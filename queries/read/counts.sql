-- How much the catalog holds. Coverage counts region-and-type pairs.
SELECT (SELECT count(*) FROM instance_types) AS instance_types,
    (SELECT count(*) FROM region) AS regions,
    (SELECT count(*) FROM zones) AS zones,
    (SELECT count(*) FROM offerings) AS offerings,
    (SELECT count(*) FROM price WHERE purchase_id = 0) AS on_demand_prices,
    (SELECT count(*) FROM price WHERE purchase_id = 1) AS spot_prices,
    (SELECT count(*) FROM past_price WHERE purchase_id IN (0, 1)) AS past_prices,
    (SELECT count(*) FROM offering) AS offered_pairs,
    (SELECT count(*) FROM unpriced_type) AS unpriced_pairs,
    (SELECT count(*) FROM price
     WHERE purchase_id IN (SELECT id FROM purchase_option WHERE years IS NOT NULL)) AS commitment_prices,
    (SELECT count(*) FROM dedicated_prices) AS dedicated_prices,
    (SELECT count(*) FROM host_prices) AS host_prices,
    (SELECT count(*) FROM meter_price WHERE purchase_id = 0 AND valid_to IS NULL) AS other_prices
