-- Forgets the spot prices that ended more than :days before their region's newest one.
DELETE FROM past_price WHERE spot AND valid_to < (
    SELECT max(newest) FROM price_slice AS s WHERE s.region_id = past_price.region_id AND s.spot
) - :days * 86400
