libperfbisect_a_SOURCES += \
	repo/checkout.c repo/checkout.h \
	repo/command.c \
	repo/diff.c repo/diff.h \
	repo/filters.c \
	repo/grafts.c \
	repo/history.c repo/history.h \
	repo/internal.h \
	repo/mirror.c \
	repo/objects.c \
	repo/open.c \
	repo/refs.c repo/refs.h \
	repo/repo.h \
	repo/snapshot.c \
	repo/submodules.c \
	repo/unfold.c repo/unfold.h \
	repo/writer.c

check_PROGRAMS += tests/unit/checkout tests/unit/repo
tests_unit_checkout_LDADD = $(UNIT_LIBS)
tests_unit_repo_LDADD = $(UNIT_LIBS)
