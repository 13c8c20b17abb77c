-- The values that a text column takes.
SELECT DISTINCT {column} FROM instance_type WHERE {column} IS NOT NULL ORDER BY 1
