libperfbisect_a_SOURCES += \
	runner/build.c runner/build.h \
	runner/builder.c \
	runner/builds.c \
	runner/cache.c runner/cache.h \
	runner/copy.c runner/copy.h \
	runner/environment.c runner/environment.h \
	runner/events.c runner/events.h \
	runner/executor.h \
	runner/footprint.c runner/footprint.h \
	runner/local.c \
	runner/machine.c runner/machine.h \
	runner/measure.c \
	runner/pages.c runner/pages.h \
	runner/prefetch.c \
	runner/private.h \
	runner/process.c runner/process.h \
	runner/runner.c runner/runner.h \
	runner/runs.c \
	runner/sandbox.c runner/sandbox.h \
	runner/slurm/client.c runner/slurm/client.h \
	runner/slurm/cluster.c runner/slurm/cluster.h \
	runner/slurm/farm.c runner/slurm/farm.h \
	runner/slurm/records.c runner/slurm/records.h \
	runner/slurm/status.c runner/slurm/status.h \
	runner/slurm/work.c runner/slurm/work.h \
	runner/snapshot.c \
	runner/toolchain.c runner/toolchain.h \
	runner/warm_up.c \
	runner/watch.c \
	runner/workload.c runner/workload.h

pkglibexec_PROGRAMS += pb-supervise pb-cc
pb_supervise_SOURCES = \
	runner/exec/counters.c runner/exec/counters.h \
	runner/exec/descendants.c runner/exec/descendants.h \
	runner/exec/outcome.h runner/exec/supervise.c
pb_supervise_LDADD =
pb_cc_SOURCES = runner/exec/cc.c
pb_cc_LDADD =
