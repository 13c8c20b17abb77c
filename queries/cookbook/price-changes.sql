-- The on-demand prices that moved since a date, largest move first
-- :region = us-east-1
-- :since = 2025-01-01
SELECT instance_type, valid_from AS changed, old_price, price AS new_price,
    round(100 * (price / old_price - 1), 1) AS change_percent
FROM (
    SELECT *, lag(price) OVER (PARTITION BY instance_type, currency ORDER BY valid_from, valid_to NULLS LAST) AS old_price
    FROM price_history WHERE region = :region AND os = 'linux' AND capacity_type = 'on-demand'
)
WHERE old_price <> price AND valid_from >= :since
ORDER BY abs(change_percent) DESC, instance_type, changed
