-- Tables have singular names and may change. Views have plural names and are the public face.
-- Money is an integer count of 1e-10 currency units an hour. Times are Unix seconds.
-- A time, region_id or zone_key of 0 stands for "none" where the column is part of a key or an order.

CREATE TABLE region (
    id   INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE os (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
) STRICT;

INSERT INTO os VALUES (1, 'linux'), (2, 'windows'), (3, 'rhel'), (4, 'suse');

-- own_name is 0 for a name from another account. bit is the zone's place in offering.zone_bits.
-- offered_at is NULL while the zone's offerings are unknown.
CREATE TABLE zone (
    id         INTEGER PRIMARY KEY,
    region_id  INTEGER NOT NULL REFERENCES region,
    code       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    name       TEXT,
    own_name   INTEGER NOT NULL DEFAULT 0,
    named_at   INTEGER,
    bit        INTEGER CHECK (bit BETWEEN 0 AND 61),
    offered_at INTEGER
) STRICT;

-- A type that only a price or an offering names has no source and no attributes.
-- The columns that most selections read come first, where SQLite reaches them soonest.
CREATE TABLE instance_type (
    id                         INTEGER PRIMARY KEY,
    vcpus                      INTEGER CHECK (vcpus > 0),
    memory_bytes               INTEGER CHECK (memory_bytes > 0),
    name                       TEXT NOT NULL UNIQUE,
    arch                       TEXT,
    gpus                       REAL,
    burstable                  INTEGER,
    baseline_millicores        INTEGER,
    family                     TEXT NOT NULL,
    size                       TEXT NOT NULL,
    category                   TEXT,
    generation                 INTEGER,
    current_generation         INTEGER,
    source                     TEXT,
    described_at               INTEGER,
    cores                      INTEGER,
    clock_mhz                  INTEGER,
    cpu_maker                  TEXT,
    metal                      INTEGER,
    hypervisor                 TEXT,
    gpu_model                  TEXT,
    gpu_maker                  TEXT,
    gpu_memory_mib             INTEGER,
    gpu_memory_gb              INTEGER,
    accelerator                TEXT,
    accelerator_maker          TEXT,
    accelerator_type           TEXT,
    accelerator_listed_as      TEXT,
    accelerators               INTEGER,
    accelerator_memory_mib     INTEGER,
    network_gbps               REAL,
    network_performance        TEXT,
    network_interfaces         INTEGER,
    ebs_baseline_mbps          INTEGER,
    ebs_max_mbps               INTEGER,
    ebs_optimized              TEXT,
    local_storage_gb           INTEGER,
    local_storage_type         TEXT,
    nvme                       INTEGER,
    efa                        INTEGER,
    ena                        INTEGER,
    ipv6                       INTEGER,
    hibernation                INTEGER,
    enclaves                   INTEGER,
    encryption_in_transit      INTEGER,
    free_tier                  INTEGER,
    spot_supported             INTEGER,
    hvm                        INTEGER,
    paravirtual                INTEGER,
    i386                       INTEGER,
    max_pods                   INTEGER,
    allocatable_millicores     INTEGER,
    allocatable_memory_mib     INTEGER,
    flex                       INTEGER AS (instr(family, '-flex') > 0),
    memory_gib_per_vcpu        REAL AS (memory_bytes / 1073741824.0 / vcpus),
    chips                      REAL AS (gpus + accelerators),
    chip_memory_mib            INTEGER AS (iif(chips = 0, 0, coalesce(gpu_memory_mib, accelerator_memory_mib) * max(chips, 1))),
    chip_model                 TEXT AS (coalesce(gpu_model, accelerator)),
    chip_maker                 TEXT AS (coalesce(gpu_maker, accelerator_maker)),
    chip_type                  TEXT AS (iif(gpus > 0, 'gpu', accelerator_type))
) STRICT;

-- AWS's CurrentGeneration flag may differ by region.
CREATE TABLE generation_flag (
    type_id    INTEGER NOT NULL REFERENCES instance_type,
    region_id  INTEGER NOT NULL,
    is_current INTEGER NOT NULL,
    PRIMARY KEY (type_id, region_id)
) STRICT, WITHOUT ROWID;

-- A KIP file's own figures, so that an export gives them back unchanged.
CREATE TABLE kip_figure (
    type_id    INTEGER PRIMARY KEY REFERENCES instance_type,
    memory_gib REAL NOT NULL,
    baseline   REAL NOT NULL,
    generation TEXT,
    gpu_types  TEXT
) STRICT;

-- One bit a zone makes "offered in all of these zones" a single comparison.
CREATE TABLE offering (
    region_id INTEGER NOT NULL REFERENCES region,
    type_id   INTEGER NOT NULL REFERENCES instance_type,
    zone_bits INTEGER NOT NULL CHECK (zone_bits >= 0),
    PRIMARY KEY (region_id, type_id)
) STRICT, WITHOUT ROWID;

-- Current prices only. A price was first seen at valid_from and last seen at as_of.
CREATE TABLE price (
    region_id  INTEGER NOT NULL REFERENCES region,
    os_id      INTEGER NOT NULL REFERENCES os,
    spot       INTEGER NOT NULL,
    type_id    INTEGER NOT NULL REFERENCES instance_type,
    zone_key   INTEGER NOT NULL,
    amount     INTEGER NOT NULL CHECK (amount > 0),
    currency   TEXT NOT NULL,
    as_of      INTEGER NOT NULL,
    valid_from INTEGER NOT NULL,
    PRIMARY KEY (region_id, os_id, spot, type_id, zone_key)
) STRICT, WITHOUT ROWID;

-- Lets a selection walk up from the cheapest and stop early.
CREATE INDEX price_by_amount ON price (region_id, os_id, spot, currency, amount, as_of);

-- position orders one pool's prices, several of which may share a date.
CREATE TABLE past_price (
    region_id  INTEGER NOT NULL REFERENCES region,
    os_id      INTEGER NOT NULL REFERENCES os,
    spot       INTEGER NOT NULL,
    type_id    INTEGER NOT NULL REFERENCES instance_type,
    zone_key   INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    amount     INTEGER NOT NULL CHECK (amount > 0),
    currency   TEXT NOT NULL,
    as_of      INTEGER NOT NULL,
    valid_from INTEGER NOT NULL,
    valid_to   INTEGER NOT NULL,
    PRIMARY KEY (region_id, os_id, spot, type_id, zone_key, position)
) STRICT, WITHOUT ROWID;

-- The surcharge for a vCPU-hour above the baseline. Region 0 holds the defaults; family '*' the worst case.
CREATE TABLE credit_price (
    region_id INTEGER NOT NULL,
    os_id     INTEGER NOT NULL REFERENCES os,
    family    TEXT NOT NULL,
    currency  TEXT NOT NULL,
    amount    INTEGER NOT NULL CHECK (amount > 0),
    PRIMARY KEY (region_id, os_id, family, currency)
) STRICT, WITHOUT ROWID;

CREATE TABLE spot_risk (
    region_id      INTEGER NOT NULL REFERENCES region,
    os_id          INTEGER NOT NULL REFERENCES os,
    type_id        INTEGER NOT NULL REFERENCES instance_type,
    band           TEXT NOT NULL,
    max_percent    INTEGER NOT NULL,
    saving_percent INTEGER,
    PRIMARY KEY (region_id, os_id, type_id)
) STRICT, WITHOUT ROWID;

-- whole is 1 where the source listed everything, so that what it lacks is known to be gone.
CREATE TABLE source (
    kind      TEXT NOT NULL,
    region_id INTEGER NOT NULL,
    os_id     INTEGER NOT NULL,
    origin    TEXT NOT NULL,
    as_of     INTEGER NOT NULL,
    row_count INTEGER NOT NULL,
    whole     INTEGER NOT NULL,
    version   TEXT,
    PRIMARY KEY (kind, region_id, os_id, origin, as_of)
) STRICT, WITHOUT ROWID;

-- The next five tables are derived, and rebuilt whenever the catalog is published.

CREATE TABLE price_slice (
    region_id INTEGER NOT NULL,
    os_id     INTEGER NOT NULL,
    spot      INTEGER NOT NULL,
    by_zone   INTEGER NOT NULL,
    currency  TEXT NOT NULL,
    row_count INTEGER NOT NULL,
    newest    INTEGER NOT NULL,
    PRIMARY KEY (region_id, os_id, spot, by_zone, currency)
) STRICT, WITHOUT ROWID;

-- Offered in the region, but without a Linux on-demand price.
CREATE TABLE unpriced_type (
    region_id INTEGER NOT NULL,
    type_id   INTEGER NOT NULL,
    PRIMARY KEY (region_id, type_id)
) STRICT, WITHOUT ROWID;

-- Priced in the region, but not known to launch there.
CREATE TABLE unconfirmed_type (
    region_id INTEGER NOT NULL,
    type_id   INTEGER NOT NULL,
    PRIMARY KEY (region_id, type_id)
) STRICT, WITHOUT ROWID;

-- The credit_price that applies to each burstable family in each region.
CREATE TABLE credit_rate (
    region_id INTEGER NOT NULL,
    os_id     INTEGER NOT NULL,
    family    TEXT NOT NULL,
    currency  TEXT NOT NULL,
    amount    INTEGER NOT NULL,
    assumed   INTEGER NOT NULL,
    PRIMARY KEY (region_id, os_id, family, currency)
) STRICT, WITHOUT ROWID;

CREATE TABLE description (
    position    INTEGER PRIMARY KEY,
    view_name   TEXT NOT NULL,
    column_name TEXT,
    unit        TEXT,
    description TEXT NOT NULL
) STRICT;

CREATE VIEW descriptions AS
SELECT view_name, column_name, unit, description FROM description ORDER BY position;

CREATE VIEW instance_types AS
SELECT name AS instance_type, family, size, arch, vcpus, memory_bytes / 1048576 AS memory_mib, clock_mhz,
    iif(gpus = round(gpus), CAST(gpus AS INTEGER), gpus) AS gpus, burstable,
    iif(burstable, baseline_millicores / 1000.0, vcpus) AS baseline_vcpus,
    category, generation, current_generation, cores, cpu_maker, memory_gib_per_vcpu, flex, metal, hypervisor,
    gpu_model, gpu_maker, gpu_memory_mib, gpu_memory_gb,
    accelerator, accelerator_maker, accelerator_type, accelerators, accelerator_memory_mib,
    network_gbps, network_performance, network_interfaces, ebs_baseline_mbps, ebs_max_mbps,
    local_storage_gb, local_storage_type, nvme, efa, ena, ipv6, hibernation, enclaves, encryption_in_transit,
    free_tier, spot_supported, hvm, paravirtual, i386,
    max_pods, allocatable_millicores, allocatable_memory_mib, source
FROM instance_type WHERE source IS NOT NULL;

CREATE VIEW zones AS
SELECT r.code AS region, z.code AS zone_id, z.name AS zone_name, z.kind AS zone_type, z.own_name
FROM zone z JOIN region r ON r.id = z.region_id;

CREATE VIEW offerings AS
SELECT r.code AS region, z.code AS zone_id, t.name AS instance_type
FROM offering o JOIN region r ON r.id = o.region_id JOIN instance_type t ON t.id = o.type_id
JOIN zone z ON z.region_id = o.region_id AND o.zone_bits >> z.bit & 1;

CREATE VIEW on_demand_prices AS
SELECT r.code AS region, t.name AS instance_type, os.name AS os, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of
FROM price p JOIN region r ON r.id = p.region_id JOIN os ON os.id = p.os_id
JOIN instance_type t ON t.id = p.type_id
WHERE p.spot = 0;

CREATE VIEW spot_prices AS
SELECT r.code AS region, z.code AS zone_id, t.name AS instance_type, os.name AS os,
    p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of
FROM price p JOIN region r ON r.id = p.region_id JOIN os ON os.id = p.os_id
JOIN instance_type t ON t.id = p.type_id LEFT JOIN zone z ON z.id = p.zone_key
WHERE p.spot = 1;

CREATE VIEW price_history AS
SELECT r.code AS region, z.code AS zone_id, t.name AS instance_type, os.name AS os,
    iif(p.spot, 'spot', 'on-demand') AS capacity_type, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.valid_from, 0), 'unixepoch'), 'T00:00:00Z', '') AS valid_from,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', p.valid_to, 'unixepoch'), 'T00:00:00Z', '') AS valid_to
FROM (
    SELECT region_id, os_id, spot, type_id, zone_key, amount, currency, valid_from, valid_to FROM past_price
    UNION ALL
    SELECT region_id, os_id, spot, type_id, zone_key, amount, currency, valid_from, CAST(NULL AS INTEGER) FROM price
) p
JOIN region r ON r.id = p.region_id JOIN os ON os.id = p.os_id
JOIN instance_type t ON t.id = p.type_id LEFT JOIN zone z ON z.id = p.zone_key;

CREATE VIEW spot_interruptions AS
SELECT r.code AS region, t.name AS instance_type, os.name AS os, k.band, k.max_percent, k.saving_percent
FROM spot_risk k JOIN region r ON r.id = k.region_id JOIN os ON os.id = k.os_id
JOIN instance_type t ON t.id = k.type_id;

CREATE VIEW sources AS
SELECT s.kind, r.code AS region, s.origin,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(s.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of,
    s.row_count, os.name AS os, s.version
FROM source s LEFT JOIN region r ON r.id = s.region_id LEFT JOIN os ON os.id = s.os_id;

-- Joining instance_types by name would be shorter, and would cost two more lookups a row.
CREATE VIEW instance_prices AS
SELECT r.code AS region, os.name AS os, p.amount / 1e10 AS price, p.currency,
    replace(strftime('%Y-%m-%dT%H:%M:%SZ', nullif(p.as_of, 0), 'unixepoch'), 'T00:00:00Z', '') AS as_of,
    NOT EXISTS (SELECT 1 FROM unconfirmed_type u WHERE u.region_id = r.id AND u.type_id = t.id) AS confirmed,
    (SELECT c.amount / 1e10 FROM credit_rate c
     WHERE (c.region_id, c.os_id, c.family, c.currency) = (r.id, os.id, t.family, p.currency)) AS credit_price,
    (SELECT min(s.amount) / 1e10 FROM price s LEFT JOIN zone z ON z.id = s.zone_key
     WHERE (s.region_id, s.os_id, s.spot, s.type_id, +s.currency) = (r.id, os.id, 1, t.id, p.currency)
       AND coalesce(z.kind = 'availability-zone', NOT EXISTS (
           SELECT 1 FROM price_slice l WHERE l.region_id = r.id AND l.os_id = os.id AND l.by_zone))) AS spot_price,
    (SELECT k.band FROM spot_risk k WHERE (k.region_id, k.os_id, k.type_id) = (r.id, os.id, t.id)) AS interruption,
    t.name AS instance_type, family, size, arch, vcpus, memory_bytes / 1048576 AS memory_mib, clock_mhz,
    iif(gpus = round(gpus), CAST(gpus AS INTEGER), gpus) AS gpus, burstable,
    iif(burstable, baseline_millicores / 1000.0, vcpus) AS baseline_vcpus,
    category, generation, current_generation, cores, cpu_maker, memory_gib_per_vcpu, flex, metal, hypervisor,
    gpu_model, gpu_maker, gpu_memory_mib, gpu_memory_gb,
    accelerator, accelerator_maker, accelerator_type, accelerators, accelerator_memory_mib,
    network_gbps, network_performance, network_interfaces, ebs_baseline_mbps, ebs_max_mbps,
    local_storage_gb, local_storage_type, nvme, efa, ena, ipv6, hibernation, enclaves, encryption_in_transit,
    free_tier, spot_supported, hvm, paravirtual, i386,
    max_pods, allocatable_millicores, allocatable_memory_mib, source
FROM price p JOIN region r ON r.id = p.region_id JOIN os ON os.id = p.os_id
JOIN instance_type t ON t.id = p.type_id
WHERE p.spot = 0 AND t.source IS NOT NULL;

-- Karpenter takes whatever EC2 lists under GpuInfo for a GPU, even Trainium3.
CREATE VIEW karpenter_labels AS
SELECT name AS instance_type, iif(arch = 'x86_64', 'amd64', arch) AS arch, family, size, category, generation,
    iif(flex, 'true', 'false') AS capability_flex, vcpus AS cpu, memory_bytes / 1048576 AS memory,
    cpu_maker AS cpu_manufacturer,
    coalesce(clock_mhz, iif(source = 'ec2', 0, NULL)) AS cpu_sustained_clock_speed_mhz,
    coalesce(hypervisor, iif(source = 'ec2', '', NULL)) AS hypervisor,
    CASE encryption_in_transit WHEN 1 THEN 'true' WHEN 0 THEN 'false' END AS encryption_in_transit_supported,
    iif(nvme, local_storage_gb, NULL) AS local_nvme,
    iif(ebs_optimized = 'default', ebs_max_mbps, NULL) AS ebs_bandwidth,
    CAST(round(network_gbps * 1000) AS INTEGER) AS network_bandwidth,
    iif(accelerator_listed_as = 'gpu', accelerator, gpu_model) AS gpu_name,
    iif(accelerator_listed_as = 'gpu', 'annapurna', gpu_maker) AS gpu_manufacturer,
    iif(accelerator_listed_as = 'gpu' OR gpus > 0, CAST(chips AS INTEGER), NULL) AS gpu_count,
    iif(accelerator_listed_as = 'gpu', accelerator_memory_mib, gpu_memory_mib) AS gpu_memory,
    iif(accelerator_listed_as IN ('neuron', 'inference'), accelerator, NULL) AS accelerator_name,
    iif(accelerator_listed_as IN ('neuron', 'inference'), accelerator_maker, NULL) AS accelerator_manufacturer,
    iif(accelerator_listed_as IN ('neuron', 'inference'), accelerators, NULL) AS accelerator_count,
    CASE enclaves WHEN 1 THEN 'true' WHEN 0 THEN 'false' END AS nitro_sandbox,
    max_pods, allocatable_millicores, allocatable_memory_mib
FROM instance_type WHERE source IS NOT NULL AND family NOT GLOB 'mac*';
