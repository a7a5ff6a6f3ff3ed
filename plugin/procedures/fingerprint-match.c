#include "plugin/procedures/fingerprint-match.h"

enum { QUADRANT_COUNT = 4, NEIGHBOUR_COUNT = 4 };

/* A crop that matches exactly needs this many edges, which are those of 2x3 samples. */
enum { MIN_EXACT_EDGE_COUNT = 7 };

/* For each phase of the grid, the search votes with PROBE_COUNT pixels and scores up to MAX_TIE_COUNT offsets. */
enum { PROBE_COUNT = 32, MAX_TIE_COUNT = 8 };

/* A hypothesis: the fingerprint's pixel (x, y) lies at (x * scale_x + offset_x, y * scale_y + offset_y) in `view`.
 */
typedef struct {
    BpView view;
    int offset_x, offset_y;
    double scale_x, scale_y;
} Mapping;

/* Only edges count as evidence, because flat areas match in any position. */
typedef struct {
    int equal_edges[QUADRANT_COUNT]; /* edges whose two samples are unchanged */
    int concordance[QUADRANT_COUNT]; /* edges that keep their order, minus those that reverse it */
    int expected_edge_count, actual_edge_count, shared_edge_count;
    int mismatch_count;
} Score;

typedef struct {
    Mapping mapping;
    Score score;
} Candidate;

void bp_match_clear(BpMatch *match)
{
    g_clear_pointer(&match->samples, g_free);
}

static int sum_quadrants(const int counts[QUADRANT_COUNT])
{
    return counts[0] + counts[1] + counts[2] + counts[3];
}

static bool is_scaled(const Mapping *mapping)
{
    return mapping->scale_x != 1 || mapping->scale_y != 1;
}

/* The columns and rows of samples that lie in the view. */
static GeglRectangle get_overlap(const BpFingerprint *fingerprint, const Mapping *mapping)
{
    GeglRectangle grid = {0, 0, fingerprint->column_count, fingerprint->row_count};
    if (is_scaled(mapping))
        return grid;

    double step = fingerprint->step;
    GeglRectangle view = {(int)ceil(-mapping->offset_x / step), (int)ceil(-mapping->offset_y / step)};
    view.width = (int)ceil((mapping->view.width - mapping->offset_x) / step) - view.x;
    view.height = (int)ceil((mapping->view.height - mapping->offset_y) / step) - view.y;
    gegl_rectangle_intersect(&grid, &grid, &view);
    return grid;
}

static float get_actual_sample(const BpFingerprint *fingerprint, const Mapping *mapping, int column, int row)
{
    int x = (int)((column * fingerprint->step + .5) * mapping->scale_x) + mapping->offset_x;
    int y = (int)((row * fingerprint->step + .5) * mapping->scale_y) + mapping->offset_y;
    return bp_view_get(&mapping->view, CLAMP(x, 0, mapping->view.width - 1), CLAMP(y, 0, mapping->view.height - 1));
}

typedef struct {
    float expected, actual;
} SamplePair;

static int compare_intensities(const BpFingerprint *fingerprint, float a, float b)
{
    return bp_fingerprint_is_equal(fingerprint, a, b) ? 0 : a < b ? -1 : 1;
}

static void score_edge(Score *score, const BpFingerprint *fingerprint, int quadrant, SamplePair a, SamplePair b)
{
    int expected_order = compare_intensities(fingerprint, a.expected, b.expected);
    int actual_order = compare_intensities(fingerprint, a.actual, b.actual);

    score->expected_edge_count += expected_order != 0;
    score->actual_edge_count += actual_order != 0;
    score->shared_edge_count += expected_order && actual_order;
    score->concordance[quadrant] += expected_order * actual_order;
    score->equal_edges[quadrant] += expected_order && bp_fingerprint_is_equal(fingerprint, a.expected, a.actual) &&
                                    bp_fingerprint_is_equal(fingerprint, b.expected, b.actual);
}

static Score compute_score(const BpFingerprint *fingerprint, const Mapping *mapping, GeglRectangle overlap)
{
    g_autofree SamplePair *pairs = g_new(SamplePair, overlap.width); /* the row above, replaced from the left */
    Score score = {};

    for (int row = 0; row < overlap.height; row++)
        for (int column = 0; column < overlap.width; column++) {
            int quadrant = 2 * (2 * row >= overlap.height) + (2 * column >= overlap.width);
            SamplePair pair = {
                fingerprint->samples[(overlap.y + row) * fingerprint->column_count + overlap.x + column],
                get_actual_sample(fingerprint, mapping, overlap.x + column, overlap.y + row)};

            score.mismatch_count += !bp_fingerprint_is_equal(fingerprint, pair.expected, pair.actual);
            if (column > 0)
                score_edge(&score, fingerprint, quadrant, pair, pairs[column - 1]);
            if (row > 0)
                score_edge(&score, fingerprint, quadrant, pair, pairs[column]);
            pairs[column] = pair;
        }
    return score;
}

static Candidate evaluate_mapping(const BpFingerprint *fingerprint, Mapping mapping)
{
    return (Candidate){mapping, compute_score(fingerprint, &mapping, get_overlap(fingerprint, &mapping))};
}

/* The scores of `mapping` when it is shifted by one pixel in each direction. */
static void score_neighbours(const BpFingerprint *fingerprint, const Mapping *mapping,
                             Score scores[NEIGHBOUR_COUNT])
{
    for (int i = 0; i < NEIGHBOUR_COUNT; i++) {
        Mapping shifted = *mapping;
        int sign = i % 2 ? -1 : 1;
        if (i < 2)
            shifted.offset_x += sign * (int)ceil(mapping->scale_x);
        else
            shifted.offset_y += sign * (int)ceil(mapping->scale_y);
        scores[i] = compute_score(fingerprint, &shifted, get_overlap(fingerprint, mapping));
    }
}

static bool is_line_uniform(const BpView *view, GeglRectangle line)
{
    for (int y = line.y; y < line.y + line.height; y++)
        for (int x = line.x; x < line.x + line.width; x++)
            if (bp_view_get(view, x, y) != bp_view_get(view, line.x, line.y))
                return false;
    return true;
}

/* Enlarging a layer adds uniform margins. Other content there has wrapped around, and belongs elsewhere. */
static bool has_uniform_margins(const BpFingerprint *fingerprint, const Mapping *mapping)
{
    const BpView *view = &mapping->view;
    int right = view->width - 1, bottom = view->height - 1;

    return (mapping->offset_x <= 0 || is_line_uniform(view, (GeglRectangle){0, 0, 1, view->height})) &&
           (mapping->offset_y <= 0 || is_line_uniform(view, (GeglRectangle){0, 0, view->width, 1})) &&
           (mapping->offset_x + fingerprint->width > right ||
            is_line_uniform(view, (GeglRectangle){right, 0, 1, view->height})) &&
           (mapping->offset_y + fingerprint->height > bottom ||
            is_line_uniform(view, (GeglRectangle){0, bottom, view->width, 1}));
}

static bool has_equal_majority(const Score *score)
{
    return 2 * sum_quadrants(score->equal_edges) >= MIN(score->expected_edge_count, score->actual_edge_count);
}

/* Paint lowers the scores of all mappings alike. After a slight rotation or scaling, a shifted mapping scores
 * higher in some quadrant. */
static bool is_partial_match(const BpFingerprint *fingerprint, const Candidate *candidate)
{
    const int *equal_edges = candidate->score.equal_edges;
    Score neighbours[NEIGHBOUR_COUNT];
    bool is_sharp_peak = sum_quadrants(equal_edges) >= BP_MIN_EDGE_COUNT;

    score_neighbours(fingerprint, &candidate->mapping, neighbours);
    for (int i = 0; i < NEIGHBOUR_COUNT; i++) {
        is_sharp_peak &= sum_quadrants(equal_edges) >= 4 * sum_quadrants(neighbours[i].equal_edges);
        for (int quadrant = 0; quadrant < QUADRANT_COUNT; quadrant++)
            if (neighbours[i].equal_edges[quadrant] > equal_edges[quadrant] + 2 * sqrt(equal_edges[quadrant] + 2))
                return false;
    }
    return is_sharp_peak || has_equal_majority(&candidate->score);
}

/* The concordance, of either sign, must be 5 standard deviations above chance and peak in every quadrant. */
static bool is_order_match(const BpFingerprint *fingerprint, const Candidate *candidate)
{
    const Score *score = &candidate->score;
    int total = abs(sum_quadrants(score->concordance));
    if (total <= 5 * sqrt(score->shared_edge_count) || total < score->shared_edge_count / 10)
        return false;

    Score neighbours[NEIGHBOUR_COUNT];
    score_neighbours(fingerprint, &candidate->mapping, neighbours);
    for (int i = 0; i < NEIGHBOUR_COUNT; i++)
        for (int quadrant = 0; quadrant < QUADRANT_COUNT; quadrant++) {
            int shifted = abs(neighbours[i].concordance[quadrant]);
            if (shifted > 0 && shifted >= abs(score->concordance[quadrant]))
                return false;
        }
    return true;
}

/* The search for a crop is a Hough transform. For each phase of the grid in the view, some pixels vote for the
 * offsets that would put a sample of their intensity on them. */
typedef struct {
    float intensity;
    int column, row;
} GridPoint;

typedef struct {
    const BpFingerprint *fingerprint;
    GridPoint *sorted_samples;
    Candidate best; /* its view has no origin until there is one */
    bool is_ambiguous;
} Search;

static int compare_grid_points(const void *a, const void *b)
{
    float first = ((const GridPoint *)a)->intensity, second = ((const GridPoint *)b)->intensity;
    return (first > second) - (first < second);
}

static GridPoint *sort_samples(const BpFingerprint *fingerprint)
{
    int count = bp_fingerprint_count_samples(fingerprint);
    GridPoint *points = g_new(GridPoint, count);

    for (int i = 0; i < count; i++)
        points[i] =
            (GridPoint){fingerprint->samples[i], i % fingerprint->column_count, i / fingerprint->column_count};
    qsort(points, count, sizeof *points, compare_grid_points);
    return points;
}

/* The index of the first sorted sample that is not below `intensity`. */
static int find_lower_bound(const Search *search, float intensity)
{
    int low = 0, high = bp_fingerprint_count_samples(search->fingerprint);
    while (low < high) {
        int middle = (low + high) / 2;
        if (search->sorted_samples[middle].intensity < intensity)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Every `step`th pixel of `view`, from (x, y) on. */
static BpView decimate_view(const BpView *view, int x, int y, int step)
{
    return (BpView){view->origin + x * view->x_stride + y * view->y_stride, view->x_stride * step,
                    view->y_stride * step, bp_div_up(view->width - x, step), bp_div_up(view->height - y, step)};
}

static bool is_on_edge(const BpView *grid, int column, int row)
{
    float intensity = bp_view_get(grid, column, row);
    return intensity != BP_NO_INTENSITY && (intensity != bp_view_get(grid, MAX(column - 1, 0), row) ||
                                            intensity != bp_view_get(grid, column, MAX(row - 1, 0)) ||
                                            intensity != bp_view_get(grid, MIN(column + 1, grid->width - 1), row) ||
                                            intensity != bp_view_get(grid, column, MIN(row + 1, grid->height - 1)));
}

/* Takes points on edges in a scattered order: the stride is a prime above any grid's size. Returns their count. */
static int choose_probes(const BpView *grid, GridPoint probes[PROBE_COUNT])
{
    constexpr guint64 stride = 2654435761;
    guint64 area = (guint64)grid->width * grid->height;
    int count = 0;

    for (guint64 i = 0; i < area && count < PROBE_COUNT; i++) {
        int index = (int)(i * stride % area), column = index % grid->width, row = index / grid->width;
        if (is_on_edge(grid, column, row))
            probes[count++] = (GridPoint){bp_view_get(grid, column, row), column, row};
    }
    return count;
}

static bool is_exact(const Candidate *candidate)
{
    return candidate->mapping.view.origin && candidate->score.mismatch_count == 0;
}

static void consider_mapping(Search *search, Mapping mapping)
{
    if (!has_uniform_margins(search->fingerprint, &mapping))
        return;
    Candidate candidate = evaluate_mapping(search->fingerprint, mapping);
    int edge_count = sum_quadrants(candidate.score.equal_edges);
    int best_edge_count = sum_quadrants(search->best.score.equal_edges);
    if (edge_count < (is_exact(&candidate) ? MIN_EXACT_EDGE_COUNT : BP_MIN_EDGE_COUNT))
        return;

    if (is_exact(&search->best)) {
        search->is_ambiguous |= is_exact(&candidate);
    } else if (is_exact(&candidate) || edge_count >= best_edge_count) {
        search->is_ambiguous = !is_exact(&candidate) && edge_count == best_edge_count;
        search->best = candidate;
    }
}

static void search_phase(Search *search, const BpView *view, int x, int y)
{
    const BpFingerprint *fingerprint = search->fingerprint;
    BpView grid = decimate_view(view, x, y, fingerprint->step);
    GridPoint probes[PROBE_COUNT];
    int probe_count = choose_probes(&grid, probes), max_votes = MAX(probe_count / 4, 3);

    /* The cell (i, j) stands for the grid's first point on the sample (i - grid.width, j - grid.height). */
    size_t width = fingerprint->column_count + grid.width, area = width * (fingerprint->row_count + grid.height);
    g_autofree uint8_t *votes = g_malloc0(area);
    for (const GridPoint *probe = probes; probe < probes + probe_count; probe++) {
        float tolerance = bp_fingerprint_get_tolerance(fingerprint, probe->intensity);
        int end = find_lower_bound(search, nextafterf(probe->intensity + tolerance, INFINITY));
        for (int i = find_lower_bound(search, probe->intensity - tolerance); i < end; i++) {
            GridPoint sample = search->sorted_samples[i];
            int count = ++votes[(sample.row - probe->row + grid.height) * width + sample.column - probe->column +
                                grid.width];
            max_votes = MAX(max_votes, count);
        }
    }

    const uint8_t *cell = votes;
    for (int i = 0; i < MAX_TIE_COUNT && (cell = memchr(cell, max_votes, votes + area - cell)); i++, cell++) {
        int column = (int)((cell - votes) % width) - grid.width, row = (int)((cell - votes) / width) - grid.height;
        consider_mapping(search,
                         (Mapping){*view, x - column * fingerprint->step, y - row * fingerprint->step, 1, 1});
    }
}

static Search search_crop(const BpFingerprint *fingerprint, const BpImage *intensities)
{
    g_autofree GridPoint *sorted_samples = sort_samples(fingerprint);
    Search search = {fingerprint, sorted_samples};

    for (int orientation = 0; orientation < BP_ORIENTATION_COUNT && !is_exact(&search.best); orientation++) {
        BpView view = bp_view_from_intensities(intensities, orientation);
        for (int y = 0; y < MIN(fingerprint->step, view.height); y++)
            for (int x = 0; x < MIN(fingerprint->step, view.width); x++)
                search_phase(&search, &view, x, y);
    }
    return (Search){.best = search.best, search.is_ambiguous};
}

static float *gather_samples(const BpFingerprint *fingerprint, const Mapping *mapping)
{
    GeglRectangle overlap = get_overlap(fingerprint, mapping);
    float *samples = g_new(float, bp_fingerprint_count_samples(fingerprint));

    for (int row = 0, index = 0; row < fingerprint->row_count; row++)
        for (int column = 0; column < fingerprint->column_count; column++)
            samples[index++] = gegl_rectangle_contains(&overlap, GEGL_RECTANGLE(column, row, 1, 1))
                                   ? get_actual_sample(fingerprint, mapping, column, row)
                                   : NAN;
    return samples;
}

static BpMatch make_match(BpMatchKind kind, const BpFingerprint *fingerprint, const Mapping *mapping)
{
    const BpView *view = &mapping->view;
    bool flips_x = view->orientation & BP_FLIP_X, flips_y = view->orientation & BP_FLIP_Y;
    bool transposes = view->orientation & BP_TRANSPOSE;
    BpMatch match = {kind, .samples = gather_samples(fingerprint, mapping)};

    match.transform[0] = (flips_x * view->width - mapping->offset_x) / mapping->scale_x;
    match.transform[transposes ? 2 : 1] = (flips_x ? -1 : 1) / mapping->scale_x;
    match.transform[3] = (flips_y * view->height - mapping->offset_y) / mapping->scale_y;
    match.transform[transposes ? 4 : 5] = (flips_y ? -1 : 1) / mapping->scale_y;
    return match;
}

/* The hint, and the mappings of the whole fingerprint onto the whole layer. Earlier ones win ties. */
static int list_candidates(const BpFingerprint *fingerprint, const BpImage *intensities, const BpMatchHint *hint,
                           Candidate candidates[BP_ORIENTATION_COUNT + 1])
{
    int count = 0;
    for (int orientation = 0; orientation < BP_ORIENTATION_COUNT; orientation++) {
        BpView view = bp_view_from_intensities(intensities, orientation);
        candidates[count++] =
            evaluate_mapping(fingerprint, (Mapping){view, 0, 0, (double)view.width / fingerprint->width,
                                                    (double)view.height / fingerprint->height});
        if (orientation > 0 || !hint)
            continue;
        Mapping hinted = {view, hint->x, hint->y, 1, 1};
        bool overlaps =
            gegl_rectangle_intersect(nullptr, GEGL_RECTANGLE(0, 0, view.width, view.height),
                                     GEGL_RECTANGLE(hint->x, hint->y, fingerprint->width, fingerprint->height));
        if (overlaps && has_uniform_margins(fingerprint, &hinted))
            candidates[count++] = evaluate_mapping(fingerprint, hinted);
    }
    return count;
}

static bool has_expected_checksum(const BpFingerprint *fingerprint, const Mapping *mapping)
{
    return fingerprint->checksum && mapping->view.width == fingerprint->width &&
           mapping->view.height == fingerprint->height && mapping->offset_x == 0 && mapping->offset_y == 0 &&
           bp_view_compute_checksum(&mapping->view, fingerprint) == fingerprint->checksum;
}

/* The unscaled candidate that has most unchanged edges, or nullptr. */
static const Candidate *choose_by_values(const BpFingerprint *fingerprint, const Candidate *candidates, int count)
{
    const Candidate *best = nullptr;
    for (const Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        if (is_scaled(&candidate->mapping))
            continue;
        if (is_exact(candidate) && has_expected_checksum(fingerprint, &candidate->mapping))
            return candidate;
        int gain = best ? sum_quadrants(candidate->score.equal_edges) - sum_quadrants(best->score.equal_edges) : 0;
        if (!best || (is_exact(candidate) != is_exact(best) ? is_exact(candidate) : gain > 0))
            best = candidate;
    }
    return best;
}

static const Candidate *choose_by_order(const Candidate *candidates, int count)
{
    const Candidate *best = candidates;
    for (const Candidate *candidate = candidates; candidate < candidates + count; candidate++)
        if (abs(sum_quadrants(candidate->score.concordance)) > abs(sum_quadrants(best->score.concordance)))
            best = candidate;
    return best;
}

BpMatch bp_fingerprint_match(const BpFingerprint *fingerprint, const BpImage *intensities, const BpMatchHint *hint)
{
    Candidate candidates[BP_ORIENTATION_COUNT + 1];
    int count = list_candidates(fingerprint, intensities, hint, candidates);

    const Candidate *best = choose_by_values(fingerprint, candidates, count);
    if (best && is_exact(best))
        return make_match(BP_MATCH_EXACT, fingerprint, &best->mapping);
    bool is_partial = best && is_partial_match(fingerprint, best);
    if (is_partial && sum_quadrants(best->score.equal_edges) >= BP_MIN_EDGE_COUNT)
        return make_match(BP_MATCH_PARTIAL, fingerprint, &best->mapping);

    Search search = search_crop(fingerprint, intensities);
    if (is_exact(&search.best))
        return search.is_ambiguous ? (BpMatch){} : make_match(BP_MATCH_EXACT, fingerprint, &search.best.mapping);
    if (search.best.mapping.view.origin && !search.is_ambiguous && is_partial_match(fingerprint, &search.best))
        return make_match(BP_MATCH_PARTIAL, fingerprint, &search.best.mapping);
    if (is_partial)
        return make_match(BP_MATCH_PARTIAL, fingerprint, &best->mapping);

    best = choose_by_order(candidates, count);
    if (is_order_match(fingerprint, best))
        return make_match(BP_MATCH_ORDER, fingerprint, &best->mapping);
    return is_scaled(&candidates->mapping) ? (BpMatch){}
                                           : make_match(BP_MATCH_NONE, fingerprint, &candidates->mapping);
}
