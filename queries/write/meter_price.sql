-- One tier of one period of a meter's timeline.
INSERT INTO meter_price (
    region_id, meter_id, purchase_id, position, above, amount, currency, as_of, valid_from, valid_to
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
