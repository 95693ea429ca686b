libperfbisect_a_SOURCES += \
	web/access.c web/access.h \
	web/api.h web/api_actions.c web/api_jobs.c web/api_lists.c web/api_projects.c \
	web/cache.c web/cache.h \
	web/cluster.c web/cluster.h \
	web/deadlines.c web/deadlines.h \
	web/events.c web/events.h \
	web/files.h \
	web/herald.c web/herald.h \
	web/http.c web/http.h \
	web/pages.c web/pages.h \
	web/routes.c web/routes.h \
	web/server.c web/server.h \
	web/site.c web/site.h \
	web/webhook.c web/webhook.h

# uPlot comes from npm, at the version and checksum in package-lock.json. A release carries it, so
# building one needs neither npm nor a network.
UPLOT_FILES = web/uplot/uPlot.iife.min.js web/uplot/uPlot.min.css web/uplot/uPlot.LICENSE
$(UPLOT_FILES) &: package-lock.json
	@command -v npm > /dev/null || { echo "npm is missing. Install the package npm." >&2; exit 1; }
	$(AM_V_GEN)rm -rf web/npm && $(MKDIR_P) web/npm web/uplot && \
	cp $(srcdir)/package.json $(srcdir)/package-lock.json web/npm && \
	npm ci --prefix web/npm --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund \
		--loglevel=error > /dev/null && \
	from=web/npm/node_modules/uplot && cp $$from/LICENSE web/uplot/uPlot.LICENSE && \
	cp $$from/dist/uPlot.iife.min.js $$from/dist/uPlot.min.css web/uplot && rm -rf web/npm

# Everything that is served as a file goes into the program as one GResource.
web/files.c: $(wildcard $(srcdir)/web/dashboard/*) web/openapi.json $(UPLOT_FILES)
	$(AM_V_GEN){ echo '<gresources><gresource prefix="/">'; \
	  for file in $^; do echo "<file alias='$${file##*/}'>$$file</file>"; done; \
	  echo '</gresource></gresources>'; } > web/files.xml && \
	glib-compile-resources --generate-source --c-name files --target $@ \
		web/files.xml
nodist_libperfbisect_a_SOURCES = web/files.c

EXTRA_DIST += .npmrc package.json package-lock.json eslint.config.js tsconfig.json \
	web/api.d.ts web/dashboard web/openapi.json $(UPLOT_FILES)
CLEANFILES += web/files.c web/files.xml
MAINTAINERCLEANFILES = $(UPLOT_FILES)
