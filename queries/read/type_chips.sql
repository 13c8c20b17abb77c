-- What Auto Scaling calls the accelerators of type :name: its GPUs and other chips together.
SELECT chips, chip_memory_mib, chip_model, chip_maker, chip_type FROM instance_type
WHERE name = :name AND source IS NOT NULL
