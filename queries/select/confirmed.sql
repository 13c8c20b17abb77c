-- Nothing says that the type cannot launch here.
(NOT EXISTS (SELECT 1 FROM unconfirmed_type AS u WHERE u.region_id = :region AND u.type_id = t.id)
    OR {offered_bits} IS NOT NULL)
