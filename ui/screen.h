/* Dialog placement on the monitor under the pointer. */
#pragma once

#include <libgimp/gimpui.h>

static inline GdkRectangle bp_screen_get_work_area(void)
{
    GdkRectangle area;
    gdk_monitor_get_workarea(gimp_get_monitor_at_pointer(), &area);
    return area;
}

/* The default, centred position would hide the preview. */
static inline void bp_window_move_to_top_right(GtkWindow *window)
{
    GdkRectangle area = bp_screen_get_work_area();
    int width;

    gtk_window_get_size(window, &width, nullptr);
    gtk_window_move(window, area.x + area.width - width, area.y);
}
