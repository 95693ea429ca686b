# Unit tests are cmocka programs named tests/unit/NAME, added to check_PROGRAMS by the folder that
# they test. The end-to-end tests are tests/*.bats.

UNIT_LIBS = $(LDADD) $(CMOCKA_LIBS)
EXTRA_DIST += tests

UNIT_TESTS = $(filter tests/unit/%,$(check_PROGRAMS))

check-local: all $(check_PROGRAMS)
if END_TO_END
	BUILD_DIR='$(abs_builddir)' $(srcdir)/tests/run $(UNIT_TESTS)
else
	for test in $(UNIT_TESTS); do BUILD_DIR='$(abs_builddir)' $$test || exit; done
endif

installcheck-local:
	PATH='$(bindir)':"$$PATH" bats $(srcdir)/tests/installed
