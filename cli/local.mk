perfbisect_SOURCES += \
	cli/arguments.c cli/arguments.h \
	cli/backup.c \
	cli/bisection.c cli/bisection.h \
	cli/commands.h \
	cli/compare.c \
	cli/comparison.c cli/comparison.h \
	cli/daemon.c \
	cli/doctor.c \
	cli/explain.c \
	cli/explanation.c cli/explanation.h \
	cli/export.c \
	cli/foreground.c cli/foreground.h \
	cli/gc.c \
	cli/hook.c \
	cli/import.c \
	cli/init.c \
	cli/log.c \
	cli/main.c \
	cli/mark.c \
	cli/report.c cli/report.h \
	cli/reset.c \
	cli/results.c cli/results.h \
	cli/resume.c \
	cli/run.c \
	cli/settings.c cli/settings.h \
	cli/start.c \
	cli/status.c \
	cli/table.c cli/table.h \
	cli/terminal.c cli/terminal.h \
	cli/token.c \
	cli/track.c \
	cli/work.c
