/* Defers the signals that terminate the process while temporary files exist, so that none is left behind. */
#pragma once

#include <glib.h>

/* Holds are counted, across threads. The last release raises the pending signal, if any. */
void bp_signals_hold(void);
void bp_signals_release(void);

/* Whether a signal is pending. Long work should then clean up and release, and no new hold should begin. */
bool bp_signal_is_pending(void);
