-- The current prices of a region, system and purchase option: those by zone, or the others.
SELECT type_id, zone_key, amount, currency, upfront, hourly, as_of, valid_from, NULL AS valid_to FROM price
WHERE region_id = ? AND os_id = ? AND purchase_id = ? AND (zone_key <> 0) = ?
