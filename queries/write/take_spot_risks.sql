-- Clears the interruption bands of :region and :os, and returns them.
DELETE FROM spot_risk WHERE region_id = :region AND os_id = :os RETURNING type_id, band
