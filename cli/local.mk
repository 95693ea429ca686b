perfbisect_SOURCES += \
	cli/arguments.c cli/arguments.h \
	cli/bisection.c cli/bisection.h \
	cli/commands.h \
	cli/foreground.c cli/foreground.h \
	cli/log.c \
	cli/main.c \
	cli/mark.c \
	cli/report.c cli/report.h \
	cli/reset.c \
	cli/resume.c \
	cli/run.c \
	cli/settings.c cli/settings.h \
	cli/start.c \
	cli/status.c \
	cli/terminal.c cli/terminal.h \
	cli/work.c
