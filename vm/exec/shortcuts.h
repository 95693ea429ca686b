/* Shortcuts: the common cases of hot builtins, as handlers that need no frame.
 *
 * A shortcut runs in place of a CALL with a fixed number of arguments. It stores one result in
 * R[a], or leaves the call to the builtin itself, which alone checks arguments and raises errors.
 */
#ifndef VM_EXEC_SHORTCUTS_H
#define VM_EXEC_SHORTCUTS_H

#include "vm/runtime/objects.h"

/* Gives `builtin` the shortcut for `name` in `library`, if there is one. */
void shortcut_attach(Builtin *builtin, const char *library, const char *name);

#endif
