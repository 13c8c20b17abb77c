-- The names that match :glob, by family and then from small to large.
SELECT name FROM instance_type WHERE name GLOB :glob
ORDER BY family, vcpus NULLS LAST, memory_bytes, name
