# Two groups split one cluster 60 to 40, and each orders its own jobs by three levels.
# Slurm's fair-share does the work: `resplan shares --emit` prints its settings. See docs/shares.md.
version: 1

clusters:
  campus:
    title: Campus
    node_types:
      standard:
        mem_per_cpu: 4G
        cpus: 40
        nodes: 4
        partitions: [batch]
    shares:
      groups:                  # Slurm accounts: sbatch --account=physics
        physics:
          share: 60
          users: [user1, user2]
        biology:
          share: 40
          users: [user2, user3]                # a user may be in several groups
      levels: [urgent, regular, background]    # highest first: sbatch --qos=urgent
      default_level: regular
      half_life_minutes: 10    # how soon past use is forgotten
