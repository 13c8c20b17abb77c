-- Newer types that are at least as large as one that you run, and cost no more
-- :region = us-east-1
-- :type = m4.xlarge
SELECT new.instance_type, new.arch, new.vcpus, new.memory_mib, new.price,
    round(100 * (1 - new.price / old.price), 1) AS saving_percent
FROM instance_prices AS old JOIN instance_prices AS new USING (region, os, currency)
WHERE region = :region AND os = 'linux' AND old.instance_type = :type AND new.confirmed
    AND new.generation > old.generation AND new.price <= old.price AND new.burstable <= old.burstable
    AND new.vcpus >= old.vcpus AND new.memory_mib >= old.memory_mib AND new.gpus >= old.gpus
ORDER BY new.price, new.instance_type
