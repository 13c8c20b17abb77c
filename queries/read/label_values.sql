-- The values that a Karpenter label takes.
SELECT DISTINCT CAST({column} AS TEXT) FROM karpenter_labels WHERE {column} IS NOT NULL
