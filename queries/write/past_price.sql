-- Appends to the past of one timeline, whose key is ?1 to ?5.
INSERT INTO past_price (region_id, os_id, purchase_id, type_id, zone_key, position,
    amount, currency, as_of, valid_from, upfront, hourly, valid_to)
VALUES (?1, ?2, ?3, ?4, ?5, coalesce((
    SELECT max(position) + 1 FROM past_price
    WHERE (region_id, os_id, purchase_id, type_id, zone_key) = (?1, ?2, ?3, ?4, ?5)
), 0), ?6, ?7, ?8, ?9, ?10, ?11, ?12)
