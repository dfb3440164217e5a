# The University of Arizona's clusters, from its manual for users:
# github.com/UA-ResearchComputing-HPC/hpc-documentation, commit 2395e3f of 2026-08-19.
# This is not Arizona's own configuration. Ocelote and El Gato retire in 2026 and are not here.
#
# Left out, because the manual does not publish it:
# - Slurm's default partition and default memory. resplan takes the first partition and the ratio.
# - Node names, but for the MIG node's, and which nodes have the feature `interactive`.
# - How a job reaches Lynx's one high-memory node (94 CPUs at 32G), the GRES name of its H200s, and
#   whether they will be sliced. Lynx is not open yet; its partitions are those of the whole site.
#
# Published, but beyond what a policy can say:
# - Puma's standard and gpu_standard partitions lack the buy-in nodes, which leaves them 192
#   standard, 3 high-memory and 9 GPU nodes.
# - A program can use only one MIG slice.
# - Limits on time and on a group's CPUs, memory and GPUs. `resplan limits` asks Slurm for those.
version: 1
default_cluster: puma
choices: {spare_memory: fill}  # a job's CPUs decide its memory

clusters:
  puma:
    title: Puma
    free_partitions: [windfall]
    choices:
      large_mem_per_cpu: redirect  # above the standard ratio, a job gets a high-memory node
      above_ratio: cap             # above its node's ratio, it gets less memory, not more CPUs
    node_types:
      standard:
        mem_per_cpu: 5G
        cpus: 94
        nodes: 300
        partitions: [standard, windfall, high_priority]
      high_memory:             # in the same partitions, by --constraint=hi_mem
        mem_per_cpu: 32G
        cpus: 94
        nodes: 5
        feature: hi_mem
      v100:
        mem_per_cpu: 5G
        cpus: 94
        nodes: 14
        gpus: 4
        gpu_models: [volta]
        partitions:
          standard: gpu_standard
          windfall: gpu_windfall
          high_priority: gpu_high_priority
      mig:                     # four A100s, each in two slices
        mem_per_cpu: 5G
        cpus: 94
        nodes: 1
        node_names: r7u25n1
        gpus: 8
        gpu_models: [nvidia_a100_80gb_pcie_3g.40gb]
        partitions_of: v100

  # Its partitions list their types, so a job too large for these is left to Slurm, not refused.
  lynx:
    title: Lynx
    free_partitions: [windfall, gpu_windfall]
    partitions:
      standard: {types: {standard: 40}}  # without the buy-in nodes
      windfall: {types: [standard]}
      high_priority: {types: [standard]}
      gpu_standard: {types: {h200: 2}}
      gpu_windfall: {types: [h200]}
      gpu_high_priority: {types: [h200]}
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 192, nodes: 55}
      h200: {mem_per_cpu: 5G, cpus: 94, memory: 1536G, nodes: 5, gpus: 8}
