-- Every described type, without a price.
SELECT id AS type_id, NULL AS amount, NULL AS as_of, -1 AS sold_bits FROM instance_type WHERE source IS NOT NULL
