-- A described type has a size, and its name is its family and size.
SELECT format('the attributes of %s are incomplete', name) FROM instance_type
WHERE source IS NOT NULL AND (vcpus IS NULL OR memory_bytes IS NULL) OR name <> family || '.' || size
LIMIT 20
