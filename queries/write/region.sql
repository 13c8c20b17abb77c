-- The key of region :code, which is added if it is new.
INSERT INTO region (code) VALUES (:code) ON CONFLICT DO UPDATE SET code = code RETURNING id
