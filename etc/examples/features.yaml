# High-memory nodes that sit in the ordinary partitions and are selected by a feature alone.
# In slurm.conf, give them Features=hi_mem and a higher Weight than the standard nodes, or ordinary
# jobs will land on them first. To keep ordinary jobs off them altogether, give the standard nodes a
# feature too, here and in slurm.conf.
version: 1
choices: {spare_memory: fill}  # up to the ratio

clusters:
  puma:
    title: Puma
    default_partition: standard
    free_partitions: [windfall]
    node_types:
      standard:
        mem_per_cpu: 5G
        cpus: 94
        nodes: 300
        partitions: [standard, windfall, high_priority]
      high_memory:             # no partitions: a redirect adds the feature to the job
        mem_per_cpu: 32G
        cpus: 94
        nodes: 5
        feature: hi_mem
      gpu:
        mem_per_cpu: 5G
        cpus: 94
        nodes: 15
        gpus: 4
        partitions:
          standard: gpu_standard
          windfall: gpu_windfall
          high_priority: gpu_high_priority
