-- Where the attributes come from.
SELECT DISTINCT source FROM instance_type WHERE source IS NOT NULL
