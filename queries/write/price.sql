-- Sets the current price of one timeline.
INSERT OR REPLACE INTO price (region_id, os_id, purchase_id, type_id, zone_key,
    amount, currency, as_of, valid_from, upfront, hourly)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
