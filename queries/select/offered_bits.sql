-- The zones that offer the type, or NULL if none of the :known ones does.
(SELECT f.zone_bits FROM offering AS f WHERE f.region_id = :region AND f.type_id = t.id AND f.zone_bits & :known)
