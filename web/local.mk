libperfbisect_a_SOURCES += web/server.h
