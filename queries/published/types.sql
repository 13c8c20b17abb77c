-- Each described type, with any figures of KIP's.
SELECT name, source, described_at, k.memory_gib, k.baseline, k.generation, k.gpu_types
FROM instance_type LEFT JOIN kip_figure AS k ON k.type_id = id
WHERE source IS NOT NULL ORDER BY described_at, name
