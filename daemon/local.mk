libperfbisect_a_SOURCES += \
	daemon/bisect.c daemon/bisect.h \
	daemon/bisect_graph.c daemon/bisect_graph.h \
	daemon/bisect_report.c daemon/bisect_report.h \
	daemon/bisect_search.c daemon/bisect_search.h \
	daemon/drivers.h \
	daemon/ends.c daemon/ends.h \
	daemon/jobs.c daemon/jobs.h \
	daemon/session.c daemon/session.h
