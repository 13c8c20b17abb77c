-- What :region offers now.
SELECT type_id, zone_bits FROM offering WHERE region_id = :region
