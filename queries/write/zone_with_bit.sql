-- Makes sure that zone :code exists and has the region's next free bit.
INSERT INTO zone (region_id, code, kind, bit)
VALUES (:region, :code, :kind, coalesce(
    (SELECT bit FROM zone WHERE code = :code), (SELECT count(bit) FROM zone WHERE region_id = :region)))
ON CONFLICT DO UPDATE SET bit = excluded.bit WHERE region_id = :region
