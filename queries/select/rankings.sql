-- Sums up some prices, and holds the one rule for which of them count: spot prices by zone put the
-- region-wide ones out of use, unless they are over 30 days older.
SELECT region_id, os_id, purchase_id, currency, by_zone, row_number() OVER listed AS id, row_count, newest,
    by_zone = coalesce(
        max(newest) FILTER (WHERE by_zone) OVER market + 30 * 86400 >= max(newest) OVER market, 0) AS in_use, oldest
FROM (
    SELECT region_id, os_id, purchase_id, currency, zone_key <> 0 AS by_zone, count(*) AS row_count, max(as_of) AS newest,
        min(as_of) AS oldest
    FROM ({prices}) GROUP BY 1, 2, 3, 4, 5
)
WINDOW market AS (PARTITION BY region_id, os_id, purchase_id, currency),
    listed AS (ORDER BY region_id, os_id, purchase_id, currency, by_zone)
