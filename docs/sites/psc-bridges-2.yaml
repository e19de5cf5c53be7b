# PSC Bridges-2. Not tried there. The site's documentation is
#   https://www.psc.edu/resources/bridges-2/user-guide/
# The values come from job scripts and notes that the site's users have published, and not from that guide
# itself, so check them against it.
# Copy this file to ~/.config/isogloss/site.yaml, and change the lines marked REPLACE.
#
# The shared partitions charge for a part of a node, where RM and GPU charge for all of it.
# RM-shared refuses a job that asks for more than 2000 MB for each of its CPUs, and SLURM reports that as
# "Access/permission denied".
# GPU-shared gives a job at most four GPUs, and refuses more than 63000 MB for each V100.
slurm:
  account: abc000000p       # REPLACE: the command `projects` lists yours. It needs time on both RM and GPU
  cpu_partition: RM-shared
  gpu_partition: GPU-shared
  controller_partition: RM-shared
  # The others are v100-16, l40s-48 and h100-80. A V100 needs the cu126 build of torch: see docs/cluster.md.
  gpu_type: v100-32
  cpus_per_gpu: 5           # a V100's share of its node's 40 CPUs
  memory_per_cpu: 2000MB
  max_time: 48h
  max_memory: 63000MB
