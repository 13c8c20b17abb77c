-- A row if any type passes one predicate.
SELECT 1 FROM instance_type AS t WHERE {predicate}
