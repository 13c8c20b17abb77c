-- One attribute of every type that has it.
SELECT id, {column} FROM instance_type WHERE {column} IS NOT NULL
