-- The cheapest x86 type that fits, as KIP would choose it
-- :region = us-east-1
-- :cpu = 2
-- :memory_mib = 4096
-- :gpus = 0
SELECT instance_type,
    round(price + CASE WHEN burstable AND :cpu > coalesce(baseline_vcpus, 0)
        THEN (:cpu - coalesce(baseline_vcpus, 0)) * credit_price ELSE 0 END, 10) AS cost
FROM instance_prices
WHERE region = :region AND os = 'linux' AND currency = 'USD' AND confirmed
    AND arch = 'x86_64' AND family <> 't1'
    AND vcpus >= :cpu AND memory_mib >= :memory_mib AND gpus >= :gpus
ORDER BY cost, generation DESC, vcpus DESC, memory_mib DESC, instance_type
LIMIT 1
