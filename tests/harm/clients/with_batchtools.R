# SPDX-License-Identifier: GPL-2.0-or-later
# Runs the probe in a batchtools job. Its argument is the MiB of each CPU.
library(batchtools)

registry <- makeRegistry("registry", conf.file = NA)
registry$cluster.functions <- makeClusterFunctionsSlurm("slurm-simple", array.jobs = FALSE)
batchMap(function(name) stopifnot(system2("probe", name) == 0), "work")
submitJobs(resources = list(walltime = 300, ncpus = 1, memory = as.integer(commandArgs(TRUE))))
# With a wrong id the job still runs, but batchtools cannot see or cancel it.
id <- getJobTable()$batch.id
if (!grepl("^[0-9]+$", id)) stop("batchtools took this for the job's id: ", id)
stopifnot(waitForJobs(sleep = 1, timeout = 50))
