/* print-networks OUTPUT: the selection network for the median of each small window, as a header for both back ends.
 *
 * BP_NETWORK_shape_radius(Value, LOAD, LOW, HIGH, STORE) is a network's statements, and BP_NETWORKS_OF_RADIUS_r(X)
 * calls X(shape, radius, rows) for each shape. */
#include "filters/median/network.h"

/* Beyond this, the registers of a GPU's thread no longer hold a network. */
#define MAX_RADIUS 7

static void print_sample(GString *code, const BpNetwork *network, BpWindow window, bool *is_loaded, int value)
{
    int side = 2 * window.radius + 1;
    if (value < network->sample_count && !is_loaded[value]) {
        g_string_append_printf(code, " \\\n    Value v%d = LOAD(%d, %d);", value, value % side, value / side);
        is_loaded[value] = true;
    }
}

static void print_network(GString *code, BpWindow window, int rows)
{
    g_autoptr(BpNetwork) network = bp_network_new(window, bp_window_get_outline(window).area / 2, rows);
    g_autofree bool *is_loaded = g_new0(bool, network->sample_count);
    g_string_append_printf(code, "\n#define BP_NETWORK_%d_%d(Value, LOAD, LOW, HIGH, STORE)", window.shape,
                           window.radius);
    for (guint i = 0; i < network->exchanges->len; i++) {
        BpCompareExchange e = g_array_index(network->exchanges, BpCompareExchange, i);
        print_sample(code, network, window, is_loaded, e.a);
        print_sample(code, network, window, is_loaded, e.b);
        if (e.low != BP_UNUSED_VALUE)
            g_string_append_printf(code, " \\\n    Value v%d = LOW(v%d, v%d);", e.low, e.a, e.b);
        if (e.high != BP_UNUSED_VALUE)
            g_string_append_printf(code, " \\\n    Value v%d = HIGH(v%d, v%d);", e.high, e.a, e.b);
    }
    for (int row = 0; row < rows; row++)
        g_string_append_printf(code, " \\\n    STORE(%d, v%d);", row, network->results[row]);
}

int main(int argc, char **argv)
{
    g_autoptr(GString) code = g_string_new("#pragma once");
    for (int radius = 1; radius <= MAX_RADIUS; radius++) {
        int rows = radius < MAX_RADIUS ? 8 : 6;
        for (int shape = 0; shape < BP_SHAPE_COUNT; shape++)
            print_network(code, (BpWindow){(BpShape)shape, radius}, rows);
        g_string_append_printf(code, "\n#define BP_NETWORKS_OF_RADIUS_%d(X)", radius);
        for (int shape = 0; shape < BP_SHAPE_COUNT; shape++)
            g_string_append_printf(code, " X(%d, %d, %d)", shape, radius, rows);
    }
    g_string_append_c(code, '\n');
    return argc == 2 && g_file_set_contents(argv[1], code->str, -1, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
