libperfbisect_a_SOURCES += \
	model/formats/bencher.c \
	model/formats/coremark.c \
	model/formats/documents.c \
	model/formats/formats.c \
	model/formats/formats.h \
	model/formats/github.c \
	model/formats/go.c \
	model/formats/google.c \
	model/formats/hyperfine.c \
	model/formats/numbers.c \
	model/formats/pattern.c \
	model/formats/perf.c \
	model/formats/reader.c \
	model/formats/reader.h

check_PROGRAMS += tests/unit/formats
tests_unit_formats_LDADD = $(UNIT_LIBS)
