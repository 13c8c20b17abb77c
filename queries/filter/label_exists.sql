-- An absent label is NULL; an empty one exists.
t.name IN (SELECT instance_type FROM karpenter_labels WHERE {column} IS NOT NULL)
