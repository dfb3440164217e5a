# A cluster bought over several years: two threads a core, two high-memory tiers, two kinds of GPU
# node in the same partitions, and a counted resource.
version: 1
choices: {spare_memory: fill}  # up to the ratio

clusters:
  mixed:
    title: Mixed
    default_partition: standard
    free_partitions: [windfall]
    node_types:
      standard:
        mem_per_cpu: 3.75G
        cpus: 64               # threads: 32 cores
        threads_per_core: 2
        nodes: 120
        resources: {maya: 1}   # Gres=maya:1
        partitions: [standard, windfall]
      large:                   # a redirect takes the smallest tier that serves the job
        mem_per_cpu: 16G
        cpus: 48
        memory: 750G           # RealMemory, less than 48 x 16G
        nodes: 8
        feature: large_mem
        partitions: {standard: large_standard, windfall: large_windfall}
      huge:
        mem_per_cpu: 64G
        cpus: 48
        nodes: 2
        feature: huge_mem
        partitions: [huge]     # jobs of every queue go here
      v100:
        mem_per_cpu: 6G
        cpus: 32
        nodes: 10
        gpus: 2
        gpu_models: [v100]
        feature: v100
        partitions: {standard: gpu_standard, windfall: gpu_windfall}
      a100:
        mem_per_cpu: 8G
        cpus: 64
        nodes: 4
        gpus: 4
        gpu_models: [a100]
        feature: a100
        partitions_of: v100
