-- The tiers of a meter's price now, or at :as_of. They are dated by their last sighting up to then.
SELECT above, amount, p.currency, iif(as_of > :as_of, valid_from, as_of) AS as_of
FROM region AS r CROSS JOIN meter AS m CROSS JOIN meter_price AS p
WHERE r.code = :region AND (m.product, m.detail, m.unit) = (:product, :detail, :unit)
    AND (p.region_id, p.meter_id, p.purchase_id) = (r.id, m.id, :purchase)
    AND iif(:as_of IS NULL, valid_to IS NULL, valid_from <= :as_of AND coalesce(valid_to > :as_of, TRUE))
ORDER BY above
