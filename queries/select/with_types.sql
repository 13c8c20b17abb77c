-- Gives bare offers the other columns that a ranking carries.
SELECT b.*, i.vcpus, i.memory_bytes, i.gpus, i.arch, i.name,
    f.zone_bits AS offered_bits, u.type_id IS NOT NULL AS is_doubted
FROM ({offers}) AS b CROSS JOIN instance_type AS i ON i.id = b.type_id
LEFT JOIN offering AS f ON f.region_id = :region AND f.type_id = b.type_id
LEFT JOIN unconfirmed_type AS u ON u.region_id = :region AND u.type_id = b.type_id
