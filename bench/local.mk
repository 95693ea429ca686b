noinst_PROGRAMS += bench/samples bench/search-sim
bench_search_sim_SOURCES = bench/sim/history.c bench/sim/history.h \
	bench/sim/main.c bench/sim/peers.c bench/sim/peers.h \
	bench/sim/scenarios.c bench/sim/scenarios.h bench/sim/world.c bench/sim/world.h

# File by file: the folder has the name of the target below, which `make dist` would then run.
EXTRA_DIST += $(wildcard $(srcdir)/bench/*)

# `make bench` measures again each figure of the docs that needs nothing from outside.
# `make bench-NAME` runs one row.
BENCH_commands = $(bench_folder)/commands
BENCH_repositories = $(bench_folder)/repositories
BENCH_simulation = bench/search-sim --noise $(bench_folder)/data/noise.csv
BENCH_noisy = $(bench_folder)/noisy 10 20
BENCH_placement = $(bench_folder)/placement 10
BENCH_causes = $(bench_folder)/causes
BENCH_gate = $(bench_folder)/gate
BENCH_hook = $(bench_folder)/service hook
BENCH_push = $(bench_folder)/service push
BENCH_web = $(bench_folder)/web bench/web-database
BENCH_samples = bench/samples
BENCH_farm = $(bench_folder)/farm
BENCH_vm = $(bench_folder)/vm $(abs_builddir)/pbvm lua5.4 'luajit -joff'
BENCH_vm_builds = $(bench_folder)/vm-builds
BENCH_vm_startup = $(bench_folder)/vm-startup $(abs_builddir)/pbvm
BENCH_libraries = $(bench_folder)/libraries $(abs_builddir)/pbvm
bench_folder = $(abs_srcdir)/bench

bench: all
	for name in $(sort $(patsubst BENCH_%,%,$(filter BENCH_%,$(.VARIABLES)))); do \
	  echo "== $$name" && $(MAKE) $(AM_MAKEFLAGS) bench-$$name || failed=1; \
	done; test -z "$$failed"

bench-%: all
	PATH='$(abs_builddir)':"$$PATH" $(or $(BENCH_$*),$(error There is no bench-$*))

.PHONY: bench
