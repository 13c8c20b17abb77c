-- The hourly price of a vCPU across the generations of a category
-- :region = us-east-1
-- :category = m
SELECT generation, arch, count(*) AS types, round(min(price / vcpus), 5) AS lowest,
    round(avg(price / vcpus), 5) AS average, currency
FROM instance_prices
WHERE region = :region AND os = 'linux' AND category = :category AND confirmed
GROUP BY generation, arch, currency
ORDER BY generation, arch, currency
