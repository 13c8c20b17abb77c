-- What each burstable family pays for a vCPU-hour above its baseline.
SELECT family, amount FROM credit_rate WHERE (region_id, os_id, currency) = (:region, :os, :currency)
