# vm/Makefile knows the sources and the flags. Settings such as DISPATCH=trampoline pass through.

VM_MAKE = $(MAKE) $(AM_MAKEFLAGS) -C $(srcdir)/vm --no-print-directory \
	OUT='$(abs_builddir)/vm/build' CC='$(VM_CC)' CPPFLAGS='$(CPPFLAGS)' \
	CFLAGS='-Werror $(CFLAGS)' LDFLAGS='$(LDFLAGS)'

bin_SCRIPTS = pbvm
CLEANFILES += pbvm
EXTRA_DIST += .perfbisect.yml vm/Makefile vm/main.c vm/settings.h vm/bench vm/bytecode vm/exec \
	vm/front vm/lib vm/opt vm/runtime

pbvm: vm-always
	+$(AM_V_at)$(VM_MAKE)
	$(AM_V_at)cmp -s vm/build/pbvm $@ || cp -f vm/build/pbvm $@

clean-local:
	rm -rf vm/build

.PHONY: vm-always
