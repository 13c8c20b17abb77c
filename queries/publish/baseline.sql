-- Sets a burstable type's baseline. A KIP file's types keep that file's figure.
UPDATE instance_type SET baseline_millicores = CAST(round(vcpus * :percent * 10) AS INTEGER)
WHERE name = :name AND source <> 'kip'
