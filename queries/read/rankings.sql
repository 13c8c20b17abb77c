-- The kinds of price that :region has: its commitments, or all the others.
SELECT os_id AS os, purchase_id, currency, by_zone, id, row_count, newest, in_use, oldest FROM ({rankings})
WHERE region_id = :region
    AND (SELECT years IS NOT NULL FROM purchase_option AS o WHERE o.id = purchase_id) = :are_committed
ORDER BY os_id, purchase_id, currency, by_zone
