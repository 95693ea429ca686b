# Unit tests are cmocka programs named tests/unit/NAME, added to check_PROGRAMS by the folder that
# they test. The end-to-end tests are tests/*.bats.

UNIT_LIBS = $(LDADD) $(CMOCKA_LIBS)
EXTRA_DIST += tests

check-local: all $(check_PROGRAMS)
	BUILD_DIR='$(abs_builddir)' $(srcdir)/tests/run $(filter tests/unit/%,$(check_PROGRAMS))
