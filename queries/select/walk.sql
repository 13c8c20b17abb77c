-- The offers that pass, by rising list price. The cost adds the surcharge for running :load
-- millicores all the time, or all that a smaller type has. It is NULL where that surcharge is
-- unknown in this currency.
SELECT o.amount AS price,
    {discounted} + CASE WHEN t.burstable AND :load > coalesce(t.baseline_millicores, 0)
        THEN max(min(:load, o.vcpus * 1000) - coalesce(t.baseline_millicores, 0), 0) * (
            SELECT c.amount FROM credit_rate AS c
            WHERE (c.region_id, c.os_id, c.family, c.currency) = (:region, :os, t.family, :currency)) / 1000
        ELSE 0 END AS cost,
    {upfront} AS upfront, o.type_id, o.as_of, {offered_bits} AS offered, {zone_bits} AS zones, {confirmed} AS is_confirmed
FROM ({offers}) AS o CROSS JOIN instance_type AS t ON t.id = o.type_id
WHERE {conditions}
ORDER BY o.amount
