noinst_PROGRAMS += bench/search-sim
bench_search_sim_SOURCES = bench/sim/main.c bench/sim/peers.c bench/sim/peers.h \
	bench/sim/scenarios.c bench/sim/scenarios.h bench/sim/world.c bench/sim/world.h

EXTRA_DIST += bench
