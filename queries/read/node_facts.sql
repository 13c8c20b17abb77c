-- What each type gives pods as a Kubernetes node. A share of a GPU is none that a pod can ask for.
SELECT id, name, family, arch, generation, quota, vcpus, memory_mib,
    allocatable_millicores, max_pods, ipv4_per_interface,
    iif(burstable, coalesce(baseline_millicores, 0), NULL) AS baseline_millicores,
    coalesce(gpus > 0 OR accelerators > 0 OR accelerator IS NOT NULL, 0) AS is_accelerated,
    coalesce(metal, 0) AS is_metal, hypervisor IS 'xen' AS is_xen,
    coalesce(metal OR hypervisor = 'nitro', 0) AS is_nitro,
    gpu_maker, CAST(coalesce(gpus, 0) AS INTEGER) AS whole_gpus, neuron_devices, neuron_cores, efa_interfaces,
    coalesce(pod_eni, 0) AS has_pod_eni, local_storage_gb, ebs_attachments,
    ebs_attachment_limit_type IS 'dedicated' AS has_dedicated_ebs_limit
FROM instance_type
WHERE arch IS NOT NULL AND allocatable_millicores IS NOT NULL AND allocatable_memory_mib IS NOT NULL
