-- One pool's past prices, oldest first.
SELECT type_id, zone_key, amount, currency, upfront, hourly, as_of, valid_from, valid_to FROM past_price
WHERE (region_id, os_id, purchase_id, type_id, zone_key) = (?, ?, ?, ?, ?) ORDER BY position
