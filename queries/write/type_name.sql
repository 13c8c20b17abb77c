-- Adds a type of which only the name is known.
INSERT INTO instance_type (name, family, size, category, generation)
VALUES (?, ?, ?, ?, ?) RETURNING id
