-- Appends to one pool's past.
INSERT INTO past_price VALUES (:region, :os, :spot, :type, :zone, coalesce((
    SELECT max(position) + 1 FROM past_price
    WHERE (region_id, os_id, spot, type_id, zone_key) = (:region, :os, :spot, :type, :zone)
), 0), :amount, :currency, :as_of, :valid_from, :valid_to)
