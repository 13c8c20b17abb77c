-- A label that is no integer fails every comparison.
t.name IN (SELECT instance_type FROM karpenter_labels
    WHERE typeof({column}) = 'integer' AND {column} BETWEEN {min} AND {max})
