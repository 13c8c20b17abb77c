-- The types behind the offers that pass.
WITH priced AS NOT MATERIALIZED ({prices})
SELECT t.id FROM ({offers}) AS o CROSS JOIN instance_type AS t ON t.id = o.type_id
WHERE {conditions}
