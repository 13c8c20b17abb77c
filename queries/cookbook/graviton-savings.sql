-- What each Graviton family saves on the x86 families of its generation
-- :region = us-east-1
SELECT arm.family AS graviton, x86.family AS x86, count(*) AS sizes,
    round(100 * avg(1 - arm.price / x86.price), 1) AS saving_percent
FROM instance_prices AS arm
JOIN instance_prices AS x86 USING (region, os, currency, category, generation, size, vcpus, memory_mib, gpus, nvme)
WHERE region = :region AND os = 'linux' AND arm.arch = 'arm64' AND x86.arch = 'x86_64'
    AND arm.confirmed AND x86.confirmed
    AND substr(x86.family, length(category || generation) + 1)
        IN (SELECT maker || substr(arm.family, length(category || generation) + 2) FROM (SELECT 'i' AS maker UNION SELECT 'a'))
GROUP BY 1, 2
ORDER BY saving_percent DESC, 1, 2
