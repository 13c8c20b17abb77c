-- Every attribute of type :name.
SELECT * FROM instance_types WHERE instance_type = :name
