# One non-recursive build. Each folder's local.mk adds to the lists that start here.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) $(DEPENDENCY_CFLAGS) \
	-DPERFBISECT_VERSION='"$(VERSION)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Werror
AM_LDFLAGS = -Wl,--as-needed
LDADD = libperfbisect.a $(DEPENDENCY_LIBS) -lm

# Everything below the command line; the programs, the unit tests and bench/ link it.
noinst_LIBRARIES = libperfbisect.a
libperfbisect_a_SOURCES =

bin_PROGRAMS = perfbisect
perfbisect_SOURCES =
pkglibexec_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md .ci .clang-format .clang-tidy .gitignore docs scripts vm

include model/local.mk
include model/formats/local.mk
include analysis/local.mk
include repo/local.mk
include store/local.mk
include runner/local.mk
include runner/explain/local.mk
include web/local.mk
include daemon/local.mk
include cli/local.mk
include vm/local.mk
include bench/local.mk
include tests/local.mk
include packaging.mk
