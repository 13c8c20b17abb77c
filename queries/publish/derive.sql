-- Fills the derived tables.

UPDATE region SET price_currency = (
    SELECT currency FROM price_ranking WHERE region_id = region.id
    GROUP BY currency ORDER BY sum(row_count) DESC, currency LIMIT 1);

-- A type is current if any region says so. A file that named no region counts only where none has spoken.
UPDATE instance_type SET current_generation = flags.is_current
FROM (
    SELECT type_id, coalesce(max(is_current) FILTER (WHERE region_id <> 0), max(is_current)) AS is_current
    FROM generation_flag GROUP BY type_id
) AS flags
WHERE flags.type_id = id;

-- KIP's file and the price list do not name a card's maker, and an AMD card must not pass for NVIDIA's.
UPDATE instance_type SET gpu_maker = 'amd'
WHERE gpu_maker IS NULL AND gpus > 0 AND (family = 'g4ad' OR gpu_model GLOB 'radeon*');

-- What Karpenter leaves for pods. It reserves 6%, 1%, 0.5%, 0.5%, then 0.25% of each vCPU; and of the
-- memory, less arm64's firmware, 7.5% for the hypervisor, the kubelet's share and the eviction threshold.
UPDATE instance_type SET
    allocatable_millicores = vcpus * 1000
        - CASE vcpus WHEN 1 THEN 60 WHEN 2 THEN 70 WHEN 3 THEN 75 ELSE 80 + (vcpus - 4) * 5 / 2 END,
    allocatable_memory_mib = max(
        (memory_mib - iif(arch = 'arm64', 64, 0)) * 925 / 1000 - (11 * max_pods + 255) - 100, 0);

CREATE TEMP TABLE ordinary AS
SELECT region_id, sum(1 << bit) AS zone_bits FROM zone
WHERE is_ordinary AND offered_at IS NOT NULL GROUP BY region_id;

-- A Mac is sold only as a whole host, which runs one instance.
CREATE TEMP TABLE mac_price AS
SELECT l.id AS ranking_id, h.region_id, t.id AS type_id, h.amount, h.as_of
FROM host_price AS h JOIN instance_type AS t USING (family)
JOIN price_ranking AS l ON (l.region_id, l.os_id, l.purchase_id, l.currency) = (h.region_id, 1, 0, h.currency)
WHERE h.family GLOB 'mac*' AND NOT EXISTS (
    SELECT 1 FROM price AS p WHERE (p.region_id, p.os_id, p.purchase_id, p.type_id) = (h.region_id, 1, 0, t.id));

INSERT INTO unpriced_type
SELECT f.region_id, f.type_id, t.vcpus, t.memory_bytes, t.gpus, t.arch, t.name, f.zone_bits
FROM offering AS f JOIN temp.ordinary AS z USING (region_id) JOIN instance_type AS t ON t.id = f.type_id
WHERE f.zone_bits & z.zone_bits AND NOT EXISTS (
    SELECT 1 FROM price AS p WHERE (p.region_id, p.os_id, p.purchase_id, p.type_id) = (f.region_id, 1, 0, f.type_id));

DELETE FROM unpriced_type WHERE (region_id, type_id) IN (SELECT region_id, type_id FROM temp.mac_price);

-- Where a region has offerings, they decide. Elsewhere, a type that EC2 did not describe along with
-- the others is probably retired.
INSERT INTO unconfirmed_type
SELECT p.region_id, p.type_id
FROM (
    -- A plain UNION would sort the whole history in memory.
    SELECT DISTINCT * FROM (
        SELECT region_id, type_id FROM price
        UNION ALL SELECT region_id, type_id FROM past_price
        UNION ALL SELECT region_id, type_id FROM temp.mac_price
    )
) AS p
JOIN instance_type AS t ON t.id = p.type_id
LEFT JOIN temp.ordinary AS z ON z.region_id = p.region_id
LEFT JOIN offering AS f ON f.region_id = p.region_id AND f.type_id = p.type_id
WHERE CASE WHEN z.zone_bits IS NOT NULL THEN coalesce(f.zone_bits, 0) & z.zone_bits = 0
    ELSE t.source IS NOT 'ec2' AND EXISTS (SELECT 1 FROM instance_type WHERE source = 'ec2')
END;

DROP TABLE temp.ordinary;

INSERT INTO ranked_price
SELECT l.id, p.amount, p.type_id, coalesce(1 << z.bit, -1), t.vcpus, t.memory_bytes, t.gpus, t.arch, t.name,
    f.zone_bits, u.type_id IS NOT NULL, p.as_of
FROM price_ranking AS l
CROSS JOIN price AS p USING (region_id, os_id, purchase_id, currency)
JOIN instance_type AS t ON t.id = p.type_id
LEFT JOIN zone AS z ON z.id = p.zone_key
LEFT JOIN offering AS f ON f.region_id = p.region_id AND f.type_id = p.type_id
LEFT JOIN unconfirmed_type AS u ON u.region_id = p.region_id AND u.type_id = p.type_id
WHERE l.in_use AND l.by_zone = (p.zone_key <> 0)
    AND l.purchase_id IN (SELECT id FROM purchase_option WHERE years IS NULL);

INSERT INTO ranked_price
SELECT p.ranking_id, p.amount, p.type_id, -1, t.vcpus, t.memory_bytes, t.gpus, t.arch, t.name,
    f.zone_bits, u.type_id IS NOT NULL, p.as_of
FROM temp.mac_price AS p JOIN instance_type AS t ON t.id = p.type_id
LEFT JOIN offering AS f ON f.region_id = p.region_id AND f.type_id = p.type_id
LEFT JOIN unconfirmed_type AS u ON u.region_id = p.region_id AND u.type_id = p.type_id;

DROP TABLE temp.mac_price;

-- The most specific rate comes first and stays. A system without its own pays that of Windows or Linux.
-- The order of the joins is fixed, or SQLite looks for the families again for each region and system.
WITH f AS MATERIALIZED (SELECT DISTINCT family FROM instance_type WHERE burstable)
INSERT OR IGNORE INTO credit_rate
SELECT r.id, os.id, f.family, c.currency, c.amount, c.family = '*'
FROM f CROSS JOIN region AS r CROSS JOIN os
CROSS JOIN credit_price AS c ON c.region_id IN (r.id, 0) AND c.family IN (f.family, '*')
    AND c.os_id IN (os.id, iif(os.name GLOB 'windows*', 2, 1))
ORDER BY c.family = '*', c.region_id = 0, c.os_id <> os.id;
