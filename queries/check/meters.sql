-- Such a price is seen while it holds, and ends before the next one starts.
SELECT format('the dates of a price of %s %s run backwards', product, detail) FROM meter WHERE id IN (
    SELECT meter_id FROM meter_price AS p
    WHERE as_of NOT BETWEEN valid_from AND coalesce(valid_to, as_of) OR EXISTS (
        SELECT 1 FROM meter_price AS h
        WHERE (h.region_id, h.meter_id, h.purchase_id, h.position) = (p.region_id, p.meter_id, p.purchase_id, p.position - 1)
            AND coalesce(h.valid_to > p.valid_from, TRUE))
) LIMIT 20
