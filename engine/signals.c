#include "engine/signals.h"

#include <signal.h>

/* Schedulers warn with SIGUSR1 or SIGUSR2, and resource limits send SIGXCPU and SIGXFSZ. */
static const int deferred_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                       SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
static struct sigaction saved_actions[G_N_ELEMENTS(deferred_signals)];
static GMutex mutex;
static int hold_count, pending_signal;

static void defer_signal(int number)
{
    g_atomic_int_set(&pending_signal, number);
}

bool bp_signal_is_pending(void)
{
    return g_atomic_int_get(&pending_signal) != 0;
}

void bp_signals_hold(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (hold_count++ > 0)
        return;
    const struct sigaction deferral = {.sa_handler = defer_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(deferred_signals); i++) {
        sigaction(deferred_signals[i], nullptr, &saved_actions[i]);
        if (saved_actions[i].sa_handler != SIG_IGN)
            sigaction(deferred_signals[i], &deferral, nullptr);
    }
}

void bp_signals_release(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (--hold_count > 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(deferred_signals); i++)
        sigaction(deferred_signals[i], &saved_actions[i], nullptr);
    if (bp_signal_is_pending())
        raise(g_atomic_int_exchange(&pending_signal, 0));
}
