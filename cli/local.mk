perfbisect_SOURCES += \
	cli/commands.h cli/main.c \
	cli/terminal.c cli/terminal.h
