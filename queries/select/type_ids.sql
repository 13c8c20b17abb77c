-- The types behind the offers that pass, perhaps with repeats. SQLite leaves the join out where no
-- condition reads it.
SELECT o.type_id FROM ({offers}) AS o LEFT JOIN instance_type AS t ON t.id = o.type_id
WHERE {conditions}
