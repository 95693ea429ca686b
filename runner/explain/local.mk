libperfbisect_a_SOURCES += \
	runner/explain/code.c runner/explain/code.h \
	runner/explain/counters.c runner/explain/counters.h \
	runner/explain/difference.c runner/explain/difference.h \
	runner/explain/evidence.c runner/explain/evidence.h \
	runner/explain/explain.c runner/explain/explain.h \
	runner/explain/finding.c runner/explain/finding.h \
	runner/explain/hot.c runner/explain/hot.h \
	runner/explain/hunks.c runner/explain/hunks.h \
	runner/explain/image.c runner/explain/image.h \
	runner/explain/listing.c runner/explain/listing.h \
	runner/explain/macros.c runner/explain/macros.h \
	runner/explain/profile.c runner/explain/profile.h \
	runner/explain/recording.c runner/explain/recording.h \
	runner/explain/remarks.c runner/explain/remarks.h \
	runner/explain/scratch.c runner/explain/scratch.h \
	runner/explain/simulation.c runner/explain/simulation.h \
	runner/explain/source.c runner/explain/source.h \
	runner/explain/space.c runner/explain/space.h \
	runner/explain/tally.c runner/explain/tally.h \
	runner/explain/trace.c runner/explain/trace.h \
	runner/explain/detectors/counter.c \
	runner/explain/detectors/hot_function.c \
	runner/explain/detectors/lost_inlining.c \
	runner/explain/detectors/lost_specialization.c \
	runner/explain/detectors/lost_tail_call.c \
	runner/explain/detectors/register_spill.c \
	runner/explain/detectors/store_forwarding.c

pkglibexec_PROGRAMS += pb-sample pb-trace
pb_sample_SOURCES = runner/exec/record.c runner/exec/record.h runner/exec/sample.c
pb_sample_LDADD =
pb_trace_SOURCES = runner/exec/record.c runner/exec/record.h runner/exec/trace.c
pb_trace_LDADD =
