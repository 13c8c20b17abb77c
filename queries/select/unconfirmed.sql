-- The first half lets SQLite start from the short list.
o.type_id IN (SELECT type_id FROM unconfirmed_type WHERE region_id = :region) AND NOT {confirmed}
