-- Each type that has a Karpenter label, with its value.
SELECT instance_type AS name, CAST({column} AS TEXT) AS value FROM karpenter_labels WHERE {column} IS NOT NULL
