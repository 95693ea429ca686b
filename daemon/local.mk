libperfbisect_a_SOURCES += \
	daemon/bisect.c daemon/bisect.h \
	daemon/bisect_builds.c daemon/bisect_builds.h \
	daemon/bisect_graph.c daemon/bisect_graph.h \
	daemon/bisect_report.c daemon/bisect_report.h \
	daemon/bisect_search.c daemon/bisect_search.h \
	daemon/bisect_weights.c daemon/bisect_weights.h \
	daemon/chore.c daemon/chore.h \
	daemon/compare.c daemon/compare.h \
	daemon/compare_job.c \
	daemon/drivers.h \
	daemon/ends.c daemon/ends.h \
	daemon/explain.c \
	daemon/harvest.c daemon/harvest.h \
	daemon/jobs.c daemon/jobs.h \
	daemon/notify.c daemon/notify.h \
	daemon/projects.c daemon/projects.h \
	daemon/service.c daemon/service.h \
	daemon/session.c daemon/session.h \
	daemon/spool.c daemon/spool.h \
	daemon/submodules.c daemon/submodules.h \
	daemon/suspicions.c daemon/suspicions.h \
	daemon/track.c daemon/track.h \
	daemon/track_changes.c \
	daemon/track_measure.c \
	daemon/track_points.c \
	daemon/vary.c daemon/vary.h \
	daemon/watcher.c daemon/watcher.h \
	daemon/worker.c daemon/worker.h

userunitdir = $(datadir)/systemd/user
nodist_userunit_DATA = daemon/perfbisect.service
EXTRA_DIST += daemon/perfbisect.service.in
CLEANFILES += daemon/perfbisect.service
daemon/perfbisect.service: daemon/perfbisect.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) daemon && sed 's|[@]bindir@|$(bindir)|' $< > $@

check_PROGRAMS += tests/unit/weights
tests_unit_weights_LDADD = $(UNIT_LIBS)
