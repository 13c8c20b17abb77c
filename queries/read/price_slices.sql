-- The kinds of price that :region has.
SELECT os_id AS os, spot, by_zone, currency, row_count, newest FROM price_slice WHERE region_id = :region
