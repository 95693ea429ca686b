libperfbisect_a_SOURCES += \
	analysis/changepoint.c analysis/changepoint.h \
	analysis/paired.c analysis/paired.h analysis/placement.c \
	analysis/search.c analysis/search.h analysis/search/state.h \
	analysis/search/belief.c analysis/search/edges.c analysis/search/findings.c \
	analysis/search/gap.c analysis/search/levels.c analysis/search/probes.c \
	analysis/search/range.c analysis/search/requests.c analysis/search/zones.c

check_PROGRAMS += tests/unit/changepoint tests/unit/paired tests/unit/search
tests_unit_changepoint_LDADD = $(UNIT_LIBS)
tests_unit_paired_LDADD = $(UNIT_LIBS)
tests_unit_search_SOURCES = tests/unit/search.c bench/sim/world.c
tests_unit_search_LDADD = $(UNIT_LIBS)
