-- One pool's past prices, oldest first.
SELECT type_id, zone_key, amount, currency, as_of, valid_from, valid_to FROM past_price
WHERE (region_id, os_id, spot, type_id, zone_key) = (:region, :os, :spot, :type, :zone) ORDER BY position
