-- The views and their columns; of view :name alone unless it is NULL.
SELECT view_name AS view, column_name AS "column", unit, description FROM descriptions
WHERE :name IS NULL OR view_name = :name
