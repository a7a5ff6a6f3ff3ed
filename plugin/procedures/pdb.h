/* Helpers for calls to GIMP's procedural database (PDB). */
#pragma once

#include <libgimp/gimp.h>

/* Sets `error` from the last failed PDB call. Returns false. */
bool bp_set_pdb_error(GError **error);

/* Shows `text`, unless it is empty or was shown before since GIMP started. */
void bp_notify_once(const char *text);

/* Makes the plug-in responsible for reporting failed PDB calls, so GIMP shows no message for them. */
void bp_set_pdb_error_handler(GimpProcedure *procedure);

/* Call before any pixel transfer and before starting threads. Loads no GEGL operations. */
void bp_start_gegl(void);
