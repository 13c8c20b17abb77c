-- Every price that a product has had in a region, on demand (?3) or else under commitments, oldest first.
SELECT meter_id, product, detail, unit, purchase_id, position, above, amount, currency, as_of, valid_from, valid_to
FROM meter_price JOIN meter ON meter.id = meter_id
WHERE region_id = (SELECT id FROM region WHERE code = ?1) AND product = ?2 AND (purchase_id = 0) = ?3
ORDER BY meter_id, purchase_id, position, above
