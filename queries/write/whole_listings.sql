-- When a market was listed completely, oldest first.
SELECT as_of FROM source WHERE kind = :kind AND region_id = :region AND os_id = :os AND whole ORDER BY as_of
