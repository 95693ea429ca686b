/* The files of web/dashboard, uPlot and openapi.json, as "/NAME". The build generates the source.
 */
#pragma once

#include <gio/gio.h>

GResource *files_get_resource(void);
