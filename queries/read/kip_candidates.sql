-- The types with a Linux on-demand price in USD in :region, with the figures of their KIP rows.
-- Where a KIP file gave a figure, that one counts. A share of a GPU rounds down to none.
SELECT t.id AS type_id, t.name, t.quota, t.arch, t.source IS 'kip' AS is_from_kip, t.vcpus,
       coalesce(k.memory_gib, t.memory_bytes / 1073741824.0) AS memory_gib,
       coalesce(t.burstable, 0) AS burstable,
       coalesce(k.baseline, iif(t.burstable, t.baseline_millicores / 1000.0, t.vcpus)) AS baseline,
       coalesce(k.generation, iif(t.current_generation IS 0, 'previous', 'current')) AS generation,
       CAST(coalesce(t.gpus, 0) AS INTEGER) AS gpus,
       coalesce(k.gpu_types, iif(t.gpus >= 1 AND t.gpu_model NOT NULL,
           json_object(t.gpu_model, CAST(t.gpus AS INTEGER)), '{}')) AS gpu_types,
       coalesce(t.gpu_maker = 'amd', t.family = 'g4ad') AS has_amd_card
FROM price AS p JOIN instance_type AS t ON t.id = p.type_id
LEFT JOIN kip_figure AS k ON k.type_id = t.id
WHERE p.region_id = :region AND p.os_id = 1 AND p.purchase_id = 0 AND p.currency = 'USD'
ORDER BY t.name
