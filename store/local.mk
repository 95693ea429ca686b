libperfbisect_a_SOURCES += \
	model/operator.c model/operator.h \
	store/branches.c store/branches.h \
	store/imports.c store/imports.h \
	store/queue.c store/queue.h \
	store/requests.c store/requests.h \
	store/series.c store/series.h \
	store/jobs.c store/jobs.h \
	store/notifications.c store/notifications.h \
	store/regressions.c store/regressions.h \
	store/upkeep.c store/upkeep.h \
	daemon/chore.c daemon/chore.h \
	daemon/harvest.c daemon/harvest.h \
	daemon/service.c daemon/service.h \
	daemon/suspicions.c daemon/suspicions.h \
	daemon/track.c daemon/track.h daemon/track_changes.c daemon/track_measure.c \
	daemon/track_points.c \
	daemon/worker.c daemon/worker.h \
	daemon/notify.c daemon/notify.h \
	daemon/projects.c daemon/projects.h \
	daemon/spool.c daemon/spool.h \
	daemon/watcher.c daemon/watcher.h \
	store/news.c store/news.h \
	store/query.c store/query.h \
	store/samples.c store/samples.h \
	store/schema.c store/schema.h \
	store/store.c store/store.h

EXTRA_DIST += schema.sql
BUILT_SOURCES += store/schema.inc
CLEANFILES += store/schema.inc
store/schema.inc: schema.sql
	$(AM_V_GEN)$(MKDIR_P) store && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $< > $@

perfbisect_SOURCES += \
	cli/backup.c \
	cli/daemon.c \
	cli/doctor.c \
	cli/export.c \
	cli/gc.c \
	cli/hook.c \
	cli/init.c \
	cli/token.c \
	cli/track.c

userunitdir = $(prefix)/lib/systemd/user
nodist_userunit_DATA = daemon/perfbisect.service
EXTRA_DIST += daemon/perfbisect.service.in
CLEANFILES += daemon/perfbisect.service
daemon/perfbisect.service: daemon/perfbisect.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) daemon && sed 's|[@]bindir@|$(bindir)|' $< > $@
