-- Withdraws one pool's current price.
DELETE FROM price WHERE (region_id, os_id, spot, type_id, zone_key) = (:region, :os, :spot, :type, :zone)
