libperfbisect_a_SOURCES += \
	store/branches.c store/branches.h \
	store/imports.c store/imports.h \
	store/jobs.c store/jobs.h \
	store/news.c store/news.h \
	store/notifications.c store/notifications.h \
	store/query.c store/query.h \
	store/queue.c store/queue.h \
	store/regressions.c store/regressions.h \
	store/requests.c store/requests.h \
	store/samples.c store/samples.h \
	store/schema.c store/schema.h \
	store/series.c store/series.h \
	store/store.c store/store.h \
	store/upkeep.c store/upkeep.h \
	store/views.h \
	store/views_jobs.c \
	store/views_projects.c \
	store/views_rows.c store/views_rows.h \
	store/views_series.c

check_PROGRAMS += tests/unit/schema
tests_unit_schema_LDADD = $(UNIT_LIBS)

EXTRA_DIST += schema.sql
store/schema.$(OBJEXT): store/schema.inc
CLEANFILES += store/schema.inc
store/schema.inc: schema.sql
	$(AM_V_GEN)$(MKDIR_P) store && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $< > $@
