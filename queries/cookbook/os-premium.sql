-- What a licensed operating system adds to the Linux price of a vCPU
-- :region = us-east-1
SELECT licensed.os, count(*) AS types, round(avg((licensed.price - linux.price) / vcpus), 5) AS per_vcpu, currency
FROM instance_prices AS linux JOIN instance_prices AS licensed USING (region, instance_type, currency, vcpus)
WHERE region = :region AND linux.os = 'linux' AND licensed.os <> 'linux'
GROUP BY licensed.os, currency
ORDER BY licensed.os, currency
