-- Whether any type has a value in a column.
SELECT EXISTS (SELECT 1 FROM instance_type WHERE {column} IS NOT NULL)
