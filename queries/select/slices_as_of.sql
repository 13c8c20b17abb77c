-- What price_slice would have held at :as_of.
SELECT :os AS os, spot, zone_key <> 0 AS by_zone, currency, count(*) AS row_count, max(as_of) AS newest
FROM ({prices}) GROUP BY spot, by_zone, currency
