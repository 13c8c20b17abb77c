-- An unknown band does not pass.
(SELECT k.max_percent FROM spot_risk AS k WHERE k.region_id = :region AND k.os_id = :os AND k.type_id = t.id)
    <= :max_interruption
