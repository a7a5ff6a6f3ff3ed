#include "plugin/operations/keep-alive.h"

#include "engine/device.h"

#include <gegl.h>

enum { IDLE_SECONDS = 60 };

static gboolean release_memory(void *)
{
    bp_devices_release_memory();
    return G_SOURCE_REMOVE;
}

static void restart_idle_timer(void)
{
    static GMutex mutex;
    static GSource *timer;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);

    if (timer) {
        g_source_destroy(timer);
        g_source_unref(timer);
    }
    timer = g_timeout_source_new_seconds(IDLE_SECONDS);
    g_source_set_callback(timer, release_memory, nullptr, nullptr);
    g_source_attach(timer, nullptr);
}

void bp_keep_alive_renew(void)
{
    int thread_count;
    g_object_get(gegl_config(), "threads", &thread_count, NULL);

    bp_devices_set_thread_count(thread_count);
    bp_devices_keep_warm();
    restart_idle_timer();
}
