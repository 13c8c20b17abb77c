-- KIP boots whatever its file lists, so a row of that file gets the benefit of the doubt.
coalesce(t.{column} IN (SELECT value FROM json_each({values})), t.source = 'kip')
