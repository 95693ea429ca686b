libperfbisect_a_SOURCES += \
	model/commit.h \
	model/config.c model/config.h \
	model/error.c model/error.h \
	model/fields.c model/fields.h \
	model/job.c model/job.h \
	model/json.c model/json.h \
	model/json_pair.c model/json_pair.h \
	model/operator.c model/operator.h \
	model/paths.c model/paths.h \
	model/queueing.c model/queueing.h \
	model/sample.c model/sample.h \
	model/slurm.c model/slurm.h \
	model/text.c model/text.h

check_PROGRAMS += tests/unit/config
tests_unit_config_LDADD = $(UNIT_LIBS)
