-- The prices of what comes with machines: volumes, addresses, and the fees of EKS.

-- One thing that has a price in each region, such as the IOPS of a gp3 volume.
CREATE TABLE meter (
    id      INTEGER PRIMARY KEY,
    product TEXT NOT NULL,
    detail  TEXT NOT NULL,
    unit    TEXT NOT NULL,
    UNIQUE (product, detail, unit)
) STRICT;

-- Past and current prices, with a row for each tier. position orders a meter's prices over time, and
-- valid_to is NULL for the current one. A tier prices each unit above so many, up to the next tier;
-- what lies below the first is free. The amount is for a month of a volume, and else for an hour.
CREATE TABLE meter_price (
    region_id   INTEGER NOT NULL REFERENCES region,
    meter_id    INTEGER NOT NULL REFERENCES meter,
    purchase_id INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    above       INTEGER NOT NULL CHECK (above >= 0),
    amount      INTEGER NOT NULL CHECK (amount > 0),
    currency    TEXT NOT NULL,
    as_of       INTEGER NOT NULL,
    valid_from  INTEGER NOT NULL,
    valid_to    INTEGER,
    PRIMARY KEY (region_id, meter_id, purchase_id, position, above)
) STRICT, WITHOUT ROWID;

-- These four are derived, and filled whenever the catalog is published. Their names are those of no
-- other table's columns, so that a user's view that joins these tables stays unambiguous.
ALTER TABLE region ADD COLUMN full_name TEXT;
ALTER TABLE region ADD COLUMN aws_partition TEXT;
ALTER TABLE region ADD COLUMN price_currency TEXT;
ALTER TABLE price_ranking ADD COLUMN oldest INTEGER;

ALTER TABLE instance_type ADD COLUMN ebs_attachment_limit_type TEXT;

-- A price list that was downloaded for an earlier format was read without these prices. Forgetting its
-- version, which its address still shows, makes the next update fetch it again.
UPDATE source SET version = NULL WHERE origin GLOB 'http*://*';

CREATE VIEW regions AS
SELECT code AS region, full_name AS name, aws_partition AS "partition", price_currency AS currency FROM region;

CREATE VIEW other_prices AS
SELECT r.code AS region, m.product, m.detail, m.unit, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of,
    iif(m.product = 'volume', 'month', 'hour') AS period, p.above,
    (SELECT min(n.above) FROM meter_price n
     WHERE (n.region_id, n.meter_id, n.purchase_id, n.position) = (p.region_id, p.meter_id, 0, p.position)
       AND n.above > p.above) AS up_to
FROM meter_price p JOIN region r ON r.id = p.region_id JOIN meter m ON m.id = p.meter_id
WHERE p.purchase_id = 0 AND p.valid_to IS NULL;

CREATE VIEW other_price_history AS
SELECT r.code AS region, m.product, m.detail, m.unit, p.amount / 1e10 AS price, p.currency,
    iif(m.product = 'volume', 'month', 'hour') AS period, p.above,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.valid_from, 0), 'unixepoch'), 'T00:00:00Z', '') AS valid_from,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', p.valid_to, 'unixepoch'), 'T00:00:00Z', '') AS valid_to
FROM meter_price p JOIN region r ON r.id = p.region_id JOIN meter m ON m.id = p.meter_id
WHERE p.purchase_id = 0;

CREATE VIEW other_commitment_prices AS
SELECT r.code AS region, m.product, m.detail, m.unit, o.kind, o.years, o.payment, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of
FROM meter_price p JOIN region r ON r.id = p.region_id JOIN meter m ON m.id = p.meter_id
JOIN purchase_option o ON o.id = p.purchase_id
WHERE o.years IS NOT NULL AND p.valid_to IS NULL;

-- These two gain the new attribute.
DROP VIEW instance_types;
DROP VIEW instance_prices;

CREATE VIEW instance_types AS
SELECT name AS instance_type, family, size, arch, vcpus, memory_mib, clock_mhz,
    iif(gpus = round(gpus), CAST(gpus AS INTEGER), gpus) AS gpus, burstable,
    baseline_vcpus,
    category, generation, current_generation, cores, cpu_maker, memory_gib_per_vcpu, flex, metal, hypervisor,
    gpu_model, gpu_maker, gpu_memory_mib, gpu_memory_gb,
    accelerator, accelerator_maker, accelerator_type, accelerators, accelerator_memory_mib,
    network_gbps, network_performance, network_interfaces, ebs_baseline_mbps, ebs_max_mbps,
    local_storage_gb, local_storage_type, nvme, efa, ena, ipv6, hibernation, enclaves, encryption_in_transit,
    free_tier, spot_supported, hvm, paravirtual, i386,
    max_pods, allocatable_millicores, allocatable_memory_mib, source,
    quota, neuron_devices, neuron_cores, efa_interfaces, pod_eni, max_pods_with_prefixes,
    processor, threads_per_core, avx2, avx512, amx, sve, sve2, nested_virtualization,
    gpu_memory_total_mib, gpu_memory_total_gb, ebs_optimized, ebs_baseline_iops, ebs_max_iops,
    ebs_baseline_throughput_mbs, ebs_max_throughput_mbs, ebs_attachments,
    network_max_gbps, network_cards, ipv4_per_interface, ena_express, local_disks, local_disk_gb, disk_encryption,
    uefi, legacy_bios, nitro_tpm, instance_store_root, auto_recovery, dedicated_host, cluster_placement, capacity_block,
    ebs_attachment_limit_type
FROM instance_type WHERE source IS NOT NULL;

-- Joining instance_types by name would be shorter, and would cost two more lookups a row.
CREATE VIEW instance_prices AS
SELECT r.code AS region, os.name AS os, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of,
    NOT EXISTS (SELECT 1 FROM unconfirmed_type u WHERE u.region_id = r.id AND u.type_id = t.id) AS confirmed,
    (SELECT c.amount / 1e10 FROM credit_rate c
     WHERE (c.region_id, c.os_id, c.family, c.currency) = (r.id, os.id, t.family, p.currency)) AS credit_price,
    (SELECT min(s.amount) / 1e10 FROM price_ranking l
     CROSS JOIN price s ON (s.region_id, s.os_id, s.purchase_id, s.type_id) = (r.id, os.id, 1, t.id)
     LEFT JOIN zone z ON z.id = s.zone_key
     WHERE (l.region_id, l.os_id, l.purchase_id, l.currency) = (r.id, os.id, 1, p.currency) AND l.in_use
       AND s.currency = l.currency AND (s.zone_key <> 0) = l.by_zone AND z.is_ordinary IS NOT 0
       AND (z.offered_at IS NULL OR EXISTS (
           SELECT 1 FROM offering f WHERE (f.region_id, f.type_id) = (r.id, t.id) AND f.zone_bits >> z.bit & 1))) AS spot_price,
    (SELECT k.band FROM spot_risk k WHERE (k.region_id, k.os_id, k.type_id) = (r.id, os.id, t.id)) AS interruption,
    t.name AS instance_type, family, size, arch, vcpus, memory_mib, clock_mhz,
    iif(gpus = round(gpus), CAST(gpus AS INTEGER), gpus) AS gpus, burstable,
    baseline_vcpus,
    category, generation, current_generation, cores, cpu_maker, memory_gib_per_vcpu, flex, metal, hypervisor,
    gpu_model, gpu_maker, gpu_memory_mib, gpu_memory_gb,
    accelerator, accelerator_maker, accelerator_type, accelerators, accelerator_memory_mib,
    network_gbps, network_performance, network_interfaces, ebs_baseline_mbps, ebs_max_mbps,
    local_storage_gb, local_storage_type, nvme, efa, ena, ipv6, hibernation, enclaves, encryption_in_transit,
    free_tier, spot_supported, hvm, paravirtual, i386,
    max_pods, allocatable_millicores, allocatable_memory_mib, source,
    quota, neuron_devices, neuron_cores, efa_interfaces, pod_eni, max_pods_with_prefixes,
    processor, threads_per_core, avx2, avx512, amx, sve, sve2, nested_virtualization,
    gpu_memory_total_mib, gpu_memory_total_gb, ebs_optimized, ebs_baseline_iops, ebs_max_iops,
    ebs_baseline_throughput_mbs, ebs_max_throughput_mbs, ebs_attachments,
    network_max_gbps, network_cards, ipv4_per_interface, ena_express, local_disks, local_disk_gb, disk_encryption,
    uefi, legacy_bios, nitro_tpm, instance_store_root, auto_recovery, dedicated_host, cluster_placement, capacity_block,
    ebs_attachment_limit_type
FROM price p JOIN region r ON r.id = p.region_id JOIN os ON os.id = p.os_id
JOIN instance_type t ON t.id = p.type_id
WHERE p.purchase_id = 0 AND t.source IS NOT NULL;
