dnl pbvm is built by vm/Makefile, with a compiler of its own: clang 19 has preserve_none, and gives
dnl the fastest interpreter. A CC given to configure is used for pbvm too.
AC_ARG_VAR([VM_CC], [C compiler for pbvm (default: CC if given, else clang-19 if installed)])
AS_IF([test -z "$VM_CC" && test -n "$ac_cv_env_CC_set"], [VM_CC=$CC])
AC_CHECK_PROG([VM_CC], [clang-19], [clang-19], [$CC])
