-- Clears one pool's past, which is about to be written again.
DELETE FROM past_price WHERE (region_id, os_id, spot, type_id, zone_key) = (:region, :os, :spot, :type, :zone)
