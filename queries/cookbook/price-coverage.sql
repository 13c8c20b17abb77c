-- How many of each region's offered types have a Linux on-demand price
SELECT o.region, count(*) AS offered, count(p.price) AS priced, round(100.0 * count(p.price) / count(*), 1) AS percent
FROM (SELECT DISTINCT region, instance_type FROM offerings) AS o
LEFT JOIN on_demand_prices AS p ON p.region = o.region AND p.instance_type = o.instance_type AND p.os = 'linux'
GROUP BY o.region
ORDER BY o.region
