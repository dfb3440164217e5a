# resplan's policy: what a CPU is worth in memory on each kind of node.
# It goes beside slurm.conf. After an edit, run: resplan check FILE
# G is Slurm's G, 1024 MiB. A node's memory is cpus x mem_per_cpu unless `memory` says otherwise.
version: 1
default_cluster: puma

choices:
  large_mem_per_cpu: redirect  # to high-memory nodes; or add_cpus while a standard node holds it
  above_ratio: add_cpus        # or cap, or refuse
  spare_memory: fill           # up to the ratio; or keep what was asked

clusters:
  puma:                        # ClusterName in slurm.conf
    title: Puma
    default_partition: standard
    free_partitions: [windfall]
    node_types:
      standard:
        mem_per_cpu: 5G
        cpus: 94
        nodes: 300
        partitions: &queues [standard, windfall, high_priority]
      high_memory:
        mem_per_cpu: 32G
        cpus: 94
        nodes: 5
        feature: hi_mem
        partitions: &himem_queues  # where a job of each queue is redirected
          standard: himem_standard
          windfall: himem_windfall
          high_priority: himem_high_priority
      gpu:
        mem_per_cpu: 5G
        cpus: 94
        nodes: 15
        gpus: 4
        partitions: &gpu_queues
          standard: gpu_standard
          windfall: gpu_windfall
          high_priority: gpu_high_priority

  ocelote:
    title: Ocelote
    default_partition: standard
    free_partitions: [windfall]
    node_types:
      standard: {mem_per_cpu: 6G, cpus: 28, nodes: 360, partitions: *queues}
      high_memory:
        {mem_per_cpu: 41G, cpus: 48, nodes: 1, feature: hi_mem, partitions: *himem_queues}
      gpu: {mem_per_cpu: 8G, cpus: 28, nodes: 60, gpus: 2, partitions: *gpu_queues}

  elgato:
    title: El Gato
    default_partition: standard
    free_partitions: [windfall]
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 16, nodes: 118, partitions: *queues}
