-- The same for today's Linux on-demand prices, worked out in advance.
SELECT type_id, NULL AS amount, NULL AS as_of, -1 AS sold_bits FROM unpriced_type WHERE region_id = :region
