# Nodes so small that a job can really use their memory.
version: 1
choices: {spare_memory: fill}
clusters:
  small:
    title: Small
    default_partition: batch
    node_types:
      standard: {mem_per_cpu: 100M, cpus: 32, nodes: 3, partitions: [batch]}
      high_memory: {mem_per_cpu: 800M, cpus: 8, nodes: 1, partitions: {batch: himem}}
      gpu: {mem_per_cpu: 100M, cpus: 8, nodes: 1, gpus: 2, partitions: {batch: gpu}}
