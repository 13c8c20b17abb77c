-- How many values of a label the types in the JSON array :names show.
SELECT count(DISTINCT {column}) FROM karpenter_labels
WHERE instance_type IN (SELECT value FROM json_each(:names))
