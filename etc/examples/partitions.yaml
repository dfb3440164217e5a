# Partitions that mix nodes. Each lists the types that it holds, and a job may land on any of them
# that can run it. `resplan init` writes this form.
version: 1
clusters:
  campus:
    default_partition: day
    free_partitions: [scavenge]
    defaults: {mem_per_cpu: 2G}  # DefMemPerCPU
    partitions:
      day:
        types: [older, newer]
        mem_per_cpu: 4G
        overflow: bigmem         # where a job goes that is too large for these nodes
        limits: {max_nodes: 8}   # MaxNodes
      bigmem: {types: [fat]}
      gpu:
        types: [a100, sliced]
        mode: warn
        defaults: {cpus_per_gpu: 8}
        limits: {cpus_per_gpu: 16, above_cpus_per_gpu: refuse}
      wide: {types: {newer: 8}, whole_nodes: true, limits: {min_nodes: 2}}  # 8 of the 12
      scavenge: {types: [older, newer, fat, a100, sliced], mem_per_cpu: 4G}
    node_types:
      older: {cpus: 32, mem_per_cpu: 4G, feature: gen1, node_names: "c[01-40]"}
      newer: {cpus: 64, mem_per_cpu: 6G, feature: gen2, features: [ib], node_names: "d[01-12]"}
      fat: {cpus: 64, mem_per_cpu: 32G, feature: fat, features: [ib], node_names: "m[1-2]"}
      a100: {cpus: 64, mem_per_cpu: 8G, gpus: {a100: 4}, node_names: "g[1-4]"}
      sliced:
        cpus: 32
        mem_per_cpu: 8G
        gpus: {a100: 1, a100_1g.10gb: 7}
        resources: {shard: 8}
        node_names: g5
