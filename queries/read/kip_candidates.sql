-- The types with a Linux on-demand price in USD in :region, with what decides whether KIP may have them.
SELECT t.id AS type_id, t.name, t.quota, t.gpu_maker,
    t.arch, t.source, t.vcpus, t.memory_bytes, t.gpus, t.gpu_model, t.burstable, t.baseline_millicores,
    t.current_generation, k.memory_gib AS kip_memory_gib, k.baseline AS kip_baseline,
    k.generation AS kip_generation, k.gpu_types AS kip_gpu_types
FROM price AS p JOIN instance_type AS t ON t.id = p.type_id
LEFT JOIN kip_figure AS k ON k.type_id = t.id
WHERE p.region_id = :region AND p.os_id = 1 AND p.purchase_id = 0 AND p.currency = 'USD'
ORDER BY t.name
