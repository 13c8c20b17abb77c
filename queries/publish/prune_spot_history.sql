-- Forgets the spot prices that ended more than :days before their region's newest one.
-- A date in the future counts as today, so that a mistyped date deletes nothing.
DELETE FROM past_price WHERE purchase_id = 1 AND valid_to < (
    SELECT min(max(newest), unixepoch()) FROM price_ranking AS s
    WHERE s.region_id = past_price.region_id AND s.purchase_id = 1
) - :days * 86400
