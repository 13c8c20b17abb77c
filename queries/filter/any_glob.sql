-- The globs are a JSON array.
t.id IN (SELECT n.id FROM json_each({globs}) AS g CROSS JOIN instance_type AS n ON n.name GLOB g.value)
