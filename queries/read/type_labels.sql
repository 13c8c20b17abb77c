-- The Karpenter labels of type :name.
SELECT * FROM karpenter_labels WHERE instance_type = :name
