-- Whether any interruption band is known for :region and :os.
SELECT EXISTS (SELECT 1 FROM spot_risk WHERE region_id = :region AND os_id = :os)
