-- What was loaded, oldest first, but for the published catalogs that this one took in its turn.
SELECT kind, r.code AS region, nullif(os_id, 0) AS os, origin, as_of, row_count, whole, version
FROM source LEFT JOIN region AS r ON r.id = region_id
WHERE kind <> 'published-catalog' ORDER BY as_of, whole DESC
