-- The current prices of :region and :os.
SELECT spot, type_id, zone_key, amount, currency, as_of FROM price WHERE region_id = :region AND os_id = :os
