-- The summary that selections rely on agrees with the prices.
SELECT 'the price summary does not match the prices'
WHERE (SELECT total(row_count) FROM {summary}) <> (SELECT count(*) FROM price)
