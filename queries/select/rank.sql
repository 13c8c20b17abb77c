-- The offers that pass, by rising list price. The cost adds the surcharge for running :load
-- millicores all the time, or all that a smaller type has. It is NULL where that surcharge is unknown in this currency.
WITH priced AS NOT MATERIALIZED ({prices})
SELECT t.id AS type_id, t.name, t.arch, t.vcpus, t.memory_bytes / 1048576 AS memory_mib, t.gpus, t.gpu_model,
    t.clock_mhz, t.network_gbps, t.category, t.generation, t.current_generation, t.burstable,
    t.baseline_millicores, o.amount AS price, o.as_of,
    {discounted} + CASE WHEN t.burstable AND :load > coalesce(t.baseline_millicores, 0)
        THEN max(min(:load, t.vcpus * 1000) - coalesce(t.baseline_millicores, 0), 0) * c.amount / 1000 ELSE 0 END AS cost,
    c.assumed AS rate_assumed, {offered_bits} AS offered_bits, {zone_bits} AS zone_bits, {confirmed} AS confirmed
FROM ({offers}) AS o
CROSS JOIN instance_type AS t ON t.id = o.type_id
LEFT JOIN credit_rate AS c ON c.region_id = :region AND c.os_id = :os AND c.family = t.family AND c.currency = :currency
WHERE {conditions}
ORDER BY o.amount
