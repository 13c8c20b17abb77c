-- Everything that publishing writes afresh.
DELETE FROM price_slice;
DELETE FROM unpriced_type;
DELETE FROM unconfirmed_type;
DELETE FROM credit_rate;
DELETE FROM description;
DELETE FROM credit_price WHERE region_id = 0;
DELETE FROM offering WHERE zone_bits = 0;
