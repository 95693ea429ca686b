# What is installed beside the programs, the release tarball, and the Debian package.

nodist_man1_MANS = man/perfbisect.1 man/pbvm.1
CLEANFILES += $(nodist_man1_MANS)
EXTRA_DIST += completions debian man/generate man/perfbisect.1.in man/pbvm.1.in

man/%.1: man/%.1.in % man/generate Makefile
	$(AM_V_GEN)$(MKDIR_P) man && $(srcdir)/man/generate ./$* $< > $@.new && \
	sed -i 's|[@]docdir@|$(docdir)|' $@.new && mv $@.new $@

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = completions/perfbisect.bash completions/pbvm.bash
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = completions/_perfbisect completions/_pbvm

# The manual keeps its layout, so that its links work.
nobase_doc_DATA = README.md $(shell cd '$(srcdir)' && find docs -type f)
doc_DATA = web/uplot/uPlot.LICENSE

# Whole folders are listed, and a build in the source tree leaves its products in them.
dist-hook:
	chmod -R u+w $(distdir)
	cd $(distdir) && rm -rf vm/build $(noinst_PROGRAMS) $(check_PROGRAMS)
	find $(distdir) \( -name '*.o' -o -name .deps -o -name .dirstamp \) -prune -exec rm -r {} +

# distcheck runs the unit tests, and then tests/installed on what it has installed.
AM_DISTCHECK_CONFIGURE_FLAGS = --disable-end-to-end

# From the tarball, which needs no network.
deb: dist
	test "$$(dpkg-parsechangelog -l $(srcdir)/debian/changelog -S Version)" = $(VERSION)
	rm -rf deb && mkdir deb && tar -xf $(distdir).tar.gz -C deb
	cd deb/$(distdir) && env -u MAKEFLAGS dpkg-buildpackage --build=binary --no-sign
	mv deb/*.deb . && rm -rf deb

DISTCLEANFILES = $(PACKAGE)*.deb
.PHONY: deb
