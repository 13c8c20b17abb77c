-- The values are a JSON array.
t.{column} IN (SELECT value FROM json_each({values}))
