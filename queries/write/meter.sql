-- The key of a meter, which is added if it is new.
INSERT INTO meter (product, detail, unit) VALUES (?, ?, ?)
ON CONFLICT DO UPDATE SET unit = unit RETURNING id
