-- The cheapest spot vCPUs that are seldom interrupted
-- :region = us-east-1
-- :max_interruption = 5
SELECT instance_type, vcpus, spot_price, round(spot_price / vcpus, 5) AS per_vcpu, currency, band
FROM instance_prices JOIN spot_interruptions USING (region, instance_type, os)
WHERE region = :region AND os = 'linux' AND spot_price IS NOT NULL AND confirmed AND NOT burstable
    AND max_percent <= :max_interruption
ORDER BY currency DESC, per_vcpu, instance_type
LIMIT 20
