-- The size of type :name; NULLs if only its name is known.
SELECT vcpus, memory_bytes, gpus, arch, accelerator, accelerators FROM instance_type WHERE name = :name
