-- The values are a JSON array. A type without a value has none of them.
coalesce(t.{column} NOT IN (SELECT value FROM json_each({values})), TRUE)
