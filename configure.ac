AC_INIT([perfbisect], [0.1.0])
AC_CONFIG_SRCDIR([schema.sql])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
ARFLAGS=cr
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB

dnl NEED_MODULE(VARIABLE, pkg-config module, Debian package)
AC_DEFUN([NEED_MODULE], [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 is missing. Install the package $3.])])
  DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $$1_CFLAGS"
  DEPENDENCY_LIBS="$DEPENDENCY_LIBS $$1_LIBS"])
dnl NEED_LIBRARY(library, function, header, Debian package), where there is no pkg-config file
AC_DEFUN([NEED_LIBRARY], [AC_CHECK_HEADER([$3], [],
    [AC_MSG_ERROR([$3 is missing. Install the package $4.])])
  AC_CHECK_LIB([$1], [$2], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -l$1"],
    [AC_MSG_ERROR([lib$1 is missing. Install the package $4.])])])

m4_pattern_forbid([^PKG_PROG], [pkg.m4 is missing. Install the package pkg-config.])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
    [AC_MSG_ERROR([pkg-config is missing. Install the package pkg-config.])])
NEED_MODULE([GLIB], [gio-unix-2.0 >= 2.74], [libglib2.0-dev])
NEED_MODULE([GIT2], [libgit2 >= 1.5], [libgit2-dev])
NEED_MODULE([SQLITE], [sqlite3 >= 3.40], [libsqlite3-dev])
NEED_MODULE([MHD], [libmicrohttpd >= 0.9.75], [libmicrohttpd-dev])
NEED_MODULE([JSON], [json-c >= 0.16], [libjson-c-dev])
NEED_MODULE([YAML], [yaml-0.1], [libyaml-dev])
NEED_MODULE([CURL], [libcurl], [libcurl4-openssl-dev])
NEED_MODULE([DW], [libdw], [libdw-dev])
NEED_MODULE([ELF], [libelf], [libelf-dev])
NEED_LIBRARY([pfm], [pfm_initialize], [perfmon/pfmlib.h], [libpfm4-dev])
NEED_LIBRARY([Zydis], [ZydisDecoderInit], [Zydis/Zydis.h], [libzydis-dev])
NEED_LIBRARY([iberty], [cplus_demangle], [libiberty/demangle.h], [libiberty-dev])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
    [AC_MSG_WARN([make check needs the package libcmocka-dev])])

dnl Warnings and lint findings in other projects' headers are not ours.
DEPENDENCY_CFLAGS=`echo " $DEPENDENCY_CFLAGS" | sed 's/ -I/ -isystem /g'`
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

AC_ARG_ENABLE([end-to-end], [AS_HELP_STRING([--disable-end-to-end],
    [make check runs only the unit tests, which need no browser, emulator or cluster])])
AM_CONDITIONAL([END_TO_END], [test "$enable_end_to_end" != no])

m4_include([vm/configure.m4])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
