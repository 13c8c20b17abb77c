-- The types that pass, wherever they are sold.
SELECT o.id FROM instance_type AS o CROSS JOIN instance_type AS t ON t.id = o.id WHERE {conditions}
