#include "batch/matching.h"

#include "engine/samples.h"

#define TOLERANCE 0.0075 /* the maximum match distance, as a fraction of the image diagonal */
#define NONE (-1)

/* Pixels are linear indices into an image with a zero margin as wide as the tolerance. */
typedef struct {
    int margin, stride, area;
    GArray *offsets; /* within the tolerance, nearest first */
} PaddedGrid;

typedef struct {
    int index_delta, squared_distance;
} Offset;

static int compare_offsets(const void *a, const void *b)
{
    const Offset *p = a, *q = b;
    return p->squared_distance != q->squared_distance ? p->squared_distance - q->squared_distance
                                                      : p->index_delta - q->index_delta;
}

static PaddedGrid create_padded_grid(const BpImage *image)
{
    double radius = TOLERANCE * hypot(image->width, image->height);
    int margin = (int)radius + 1, stride = image->width + 2 * margin;
    PaddedGrid grid = {margin, stride, stride * (image->height + 2 * margin),
                       g_array_new(false, false, sizeof(Offset))};
    for (int y = -margin; y <= margin; y++)
        for (int x = -margin; x <= margin; x++)
            if (x * x + y * y <= radius * radius)
                g_array_append_vals(grid.offsets, &(Offset){y * stride + x, x * x + y * y}, 1);
    g_array_sort(grid.offsets, compare_offsets);
    return grid;
}

typedef struct {
    uint8_t *is_set;
    int *pixels, count;
} Lines;

static Lines lines_new(const PaddedGrid *grid)
{
    return (Lines){g_malloc0(grid->area), g_new(int, grid->area)};
}

static void lines_clear(Lines *lines)
{
    g_free(lines->is_set);
    g_free(lines->pixels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

static void add_line_pixel(Lines *lines, const PaddedGrid *grid, int x, int y)
{
    int pixel = (y + grid->margin) * grid->stride + x + grid->margin;
    lines->is_set[pixel] = 1;
    lines->pixels[lines->count++] = pixel;
}

/* Guo and Hall's rule. The neighbours start in the east, and run anticlockwise. */
static bool is_removable(const uint8_t *centre, int stride, int pass)
{
    const uint8_t x[9] = {centre[1],           centre[1 - stride], centre[-stride],
                          centre[-1 - stride], centre[-1],         centre[stride - 1],
                          centre[stride],      centre[stride + 1], centre[1]};
    int crossings = 0, even_pairs = 0, odd_pairs = 0;
    for (int i = 0; i < 8; i += 2) {
        crossings += !x[i] && (x[i + 1] || x[i + 2]);
        even_pairs += x[i] || x[i + 1];
        odd_pairs += x[i + 1] || x[i + 2];
    }
    int pair_count = MIN(even_pairs, odd_pairs), side = 4 * pass;
    return crossings == 1 && pair_count >= 2 && pair_count <= 3 &&
           !((x[side + 1] || x[side + 2] || !x[7 - side]) && x[side]);
}

static void thin_lines(Lines *lines, const PaddedGrid *grid)
{
    g_autofree int *to_delete = g_new(int, lines->count + 1);
    for (int pass = 0, unchanged_passes = 0; unchanged_passes < 2; pass ^= 1) {
        int remaining_count = 0, deleted_count = 0;
        for (int i = 0; i < lines->count; i++) {
            int pixel = lines->pixels[i];
            if (is_removable(lines->is_set + pixel, grid->stride, pass))
                to_delete[deleted_count++] = pixel;
            else
                lines->pixels[remaining_count++] = pixel;
        }
        for (int i = 0; i < deleted_count; i++)
            lines->is_set[to_delete[i]] = 0;
        lines->count = remaining_count;
        unchanged_passes = deleted_count ? 0 : unchanged_passes + 1;
    }
}

static Lines extract_boundaries(const BpImage *labels, const PaddedGrid *grid)
{
    Lines lines = lines_new(grid);
    for (int y = 0; y < labels->height; y++)
        for (int x = 0; x < labels->width; x++) {
            size_t index = (size_t)y * labels->width + x;
            int east = x + 1 < labels->width, south = y + 1 < labels->height ? labels->width : 0;
            float label = bp_load_sample(labels->pixels, index, labels->sample);
            if (label != bp_load_sample(labels->pixels, index + east, labels->sample) ||
                label != bp_load_sample(labels->pixels, index + south, labels->sample) ||
                label != bp_load_sample(labels->pixels, index + east + south, labels->sample))
                add_line_pixel(&lines, grid, x, y);
        }
    thin_lines(&lines, grid);
    return lines;
}

/* A bipartite matching between the pixels of one `ground_truth` annotation and the `predicted` pixels. */
typedef struct {
    const PaddedGrid *grid;
    const Lines *predicted, *ground_truth;
    int *pixel_matches; /* the ground-truth index for each predicted pixel; all NONE between matchings */
    int *matches, *queue, *parents;
    bool *is_visited;
} Matching;

static int get_neighbour_pixel(const Matching *matching, int index, guint offset)
{
    return matching->ground_truth->pixels[index] +
           g_array_index(matching->grid->offsets, Offset, offset).index_delta;
}

/* Matches the nearest pairs first, which approximates the minimum-cost matching. */
static void match_greedily(const Matching *matching)
{
    for (guint offset = 0; offset < matching->grid->offsets->len; offset++)
        for (int i = 0; i < matching->ground_truth->count; i++) {
            int pixel = get_neighbour_pixel(matching, i, offset);
            if (matching->matches[i] == NONE && matching->predicted->is_set[pixel] &&
                matching->pixel_matches[pixel] == NONE) {
                matching->pixel_matches[pixel] = i;
                matching->matches[i] = pixel;
            }
        }
}

static void flip_augmenting_path(const Matching *matching, int index, int pixel)
{
    for (; index != NONE; index = matching->parents[index]) {
        int previous_pixel = matching->matches[index];
        matching->matches[index] = pixel;
        matching->pixel_matches[pixel] = index;
        pixel = previous_pixel;
    }
}

/* Breadth-first search for an augmenting path from `root`. The vertices of a failed search cannot be on a later
 * augmenting path, so they stay visited. */
static void augment_matching(const Matching *matching, int root)
{
    int tail = 0;
    matching->queue[tail++] = root;
    matching->parents[root] = NONE;
    matching->is_visited[root] = true;
    for (int head = 0; head < tail; head++)
        for (guint offset = 0; offset < matching->grid->offsets->len; offset++) {
            int pixel = get_neighbour_pixel(matching, matching->queue[head], offset),
                matched_index = matching->pixel_matches[pixel];
            if (matching->predicted->is_set[pixel] && matched_index == NONE) {
                flip_augmenting_path(matching, matching->queue[head], pixel);
                while (tail)
                    matching->is_visited[matching->queue[--tail]] = false;
                return;
            }
            if (matched_index != NONE && !matching->is_visited[matched_index]) {
                matching->is_visited[matched_index] = true;
                matching->parents[matched_index] = matching->queue[head];
                matching->queue[tail++] = matched_index;
            }
        }
}

/* Returns the size of a maximum matching, and marks its predicted pixels in `is_matched`. */
static int count_matches(Matching matching, uint8_t *is_matched)
{
    const int count = matching.ground_truth->count;
    g_autofree int *matches = matching.matches = g_new(int, count + 1);
    g_autofree int *queue = matching.queue = g_new(int, count + 1);
    g_autofree int *parents = matching.parents = g_new(int, count + 1);
    g_autofree bool *is_visited = matching.is_visited = g_new0(bool, count + 1);
    memset(matches, NONE, sizeof *matches * count);
    match_greedily(&matching);
    for (int i = 0; i < count; i++)
        if (matches[i] == NONE)
            augment_matching(&matching, i);

    int pair_count = 0;
    for (int i = 0; i < count; i++)
        if (matches[i] != NONE) {
            pair_count++;
            is_matched[matches[i]] = 1;
            matching.pixel_matches[matches[i]] = NONE;
        }
    return pair_count;
}

static Lines threshold_lines(const BpImage *intensities, const PaddedGrid *grid, float threshold)
{
    Lines lines = lines_new(grid);
    for (int i = 0; i < (int)bp_image_get_area(intensities); i++)
        if (bp_load_sample(intensities->pixels, i, intensities->sample) / bp_get_full_scale(intensities->sample) >=
            threshold)
            add_line_pixel(&lines, grid, i % intensities->width, i / intensities->width);
    thin_lines(&lines, grid);
    return lines;
}

void bp_count_boundaries(const BpImage *lines, const BpScene *annotations,
                         BpBoundaryCounts counts[BP_THRESHOLD_COUNT])
{
    PaddedGrid grid = create_padded_grid(lines);
    g_autofree Lines *ground_truth = g_new(Lines, bp_scene_get_band_count(annotations));
    g_autofree int *pixel_matches = memset(g_new(int, grid.area), NONE, sizeof(int) * grid.area);
    for (int annotation = 0; annotation < bp_scene_get_band_count(annotations); annotation++)
        ground_truth[annotation] = extract_boundaries(&bp_scene_get_band(annotations, annotation)->image, &grid);

    for (int t = 0; t < BP_THRESHOLD_COUNT; t++) {
        g_auto(Lines) predicted = threshold_lines(lines, &grid, bp_get_boundary_threshold(t));
        g_autofree uint8_t *is_matched = g_malloc0(grid.area);
        counts[t] = (BpBoundaryCounts){.predicted_total = predicted.count};
        for (int annotation = 0; annotation < bp_scene_get_band_count(annotations); annotation++) {
            counts[t].ground_truth_matched +=
                count_matches((Matching){&grid, &predicted, &ground_truth[annotation], pixel_matches}, is_matched);
            counts[t].ground_truth_total += ground_truth[annotation].count;
        }
        for (int i = 0; i < predicted.count; i++)
            counts[t].predicted_matched += is_matched[predicted.pixels[i]];
    }
    for (int annotation = 0; annotation < bp_scene_get_band_count(annotations); annotation++)
        lines_clear(&ground_truth[annotation]);
    g_array_unref(grid.offsets);
}
