-- The views and their columns.
SELECT view_name AS view, column_name AS "column", unit, description FROM descriptions
