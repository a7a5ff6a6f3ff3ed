#include "filters/segment/merging.h"

#include "filters/segment/cost.h"

#define NONE (-1)
#define CANDIDATES_PER_BORDER 2 /* heap capacity, including stale entries */
#define MERGES_BETWEEN_REPORTS 65536

/* Border b has the half-edges 2b and 2b + 1. Each is in the list of one region, and `neighbour` is the other
 * region. */
typedef struct {
    int neighbour, next;
} HalfEdge;

typedef struct {
    int first_half_edge, basin_count;
    BpRegionSums sums;
} Region;

/* Ordered by `level`. Ties are broken by `pair`, since the hash table's order differs between runs. */
typedef struct {
    float level;
    int border;
    BpUint64 pair;
} MergeCandidate;

typedef struct {
    BpBorder *borders; /* a removed border has length 0 */
    HalfEdge *half_edges;
    Region *regions;
    MergeCandidate *heap, *latest; /* `latest` is indexed by border */
    int border_count, heap_size;
    double min_area;
} Graph;

static bool has_higher_priority(MergeCandidate a, MergeCandidate b)
{
    return a.level < b.level || (a.level == b.level && a.pair < b.pair);
}

static MergeCandidate make_candidate(const Graph *graph, int border)
{
    const BpBorder *b = &graph->borders[border];
    const HalfEdge *half_edges = &graph->half_edges[2 * border];
    const BpRegionSums *first_sums = &graph->regions[half_edges[0].neighbour].sums,
                       *second_sums = &graph->regions[half_edges[1].neighbour].sums;
    double cost = bp_compute_border_cost(b, first_sums, second_sums);
    bool is_forced = (double)MIN(first_sums->area, second_sums->area) < graph->min_area;
    return (MergeCandidate){(float)(is_forced ? cost - BP_MAX_BORDER_COST : cost), border, b->pair};
}

static void sift_up(Graph *graph, int hole, MergeCandidate candidate)
{
    for (; hole > 0 && has_higher_priority(candidate, graph->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        graph->heap[hole] = graph->heap[(hole - 1) / 2];
    graph->heap[hole] = candidate;
}

static void remove_stale_candidates(Graph *graph)
{
    graph->heap_size = 0;
    for (int border = 0; border < graph->border_count; border++)
        if (graph->borders[border].length)
            sift_up(graph, graph->heap_size++, graph->latest[border]);
}

static void push_candidate(Graph *graph, int border)
{
    if (graph->heap_size == CANDIDATES_PER_BORDER * graph->border_count)
        remove_stale_candidates(graph);
    graph->latest[border] = make_candidate(graph, border);
    sift_up(graph, graph->heap_size++, graph->latest[border]);
}

/* Bottom-up deletion: the hole moves down to a leaf before it is filled, which avoids unpredictable branches. */
static MergeCandidate pop_candidate(Graph *graph)
{
    MergeCandidate *heap = graph->heap, first = heap[0];
    int count = --graph->heap_size, hole = 0;
    for (int child = 1; child < count; hole = child, child = 2 * child + 1) {
        MergeCandidate left = heap[child], right = heap[child + 1];
        child += left.level == right.level ? right.pair < left.pair : right.level < left.level;
        heap[hole] = heap[child];
    }
    sift_up(graph, hole, heap[count]);
    return first;
}

static void attach_half_edge(Graph *graph, int half_edge, int region)
{
    graph->half_edges[half_edge].next = graph->regions[region].first_half_edge;
    graph->half_edges[half_edge ^ 1].neighbour = region;
    graph->regions[region].first_half_edge = half_edge;
}

static void build_graph(Graph *graph, BpBasinStats stats, int basin_count)
{
    for (int i = 0; i < basin_count; i++)
        graph->regions[i] = (Region){NONE, 1, stats.region_sums[i]};
    for (const BpBorder *entry = stats.borders; entry < stats.borders + stats.slot_count; entry++)
        if (entry->pair) {
            int border = graph->border_count++;
            graph->borders[border] = *entry;
            attach_half_edge(graph, 2 * border, (int)(entry->pair >> 32));
            attach_half_edge(graph, 2 * border + 1, (int)(uint32_t)entry->pair);
            push_candidate(graph, border);
        }
}

/* Unlinks removed borders at `link`, and returns the first remaining half-edge, or NONE. */
static int skip_removed_borders(Graph *graph, int *link)
{
    while (*link != NONE && !graph->borders[*link / 2].length)
        *link = graph->half_edges[*link].next;
    return *link;
}

/* Traverses both lists alternately, so the cost is bounded by the shorter one. */
static int find_common_border(Graph *graph, int a, int b)
{
    int *links[2] = {&graph->regions[a].first_half_edge, &graph->regions[b].first_half_edge};
    for (int list_index = 0;; list_index ^= 1) {
        int half_edge = skip_removed_borders(graph, links[list_index]);
        if (half_edge == NONE)
            return NONE;
        if (graph->half_edges[half_edge].neighbour == (list_index ? a : b))
            return half_edge / 2;
        links[list_index] = &graph->half_edges[half_edge].next;
    }
}

static void merge_regions(Graph *graph, int survivor, int removed)
{
    graph->regions[survivor].basin_count += graph->regions[removed].basin_count;
    bp_region_sums_add(&graph->regions[survivor].sums, &graph->regions[removed].sums);
    int *link = &graph->regions[removed].first_half_edge;
    for (int half_edge; (half_edge = skip_removed_borders(graph, link)) != NONE;) {
        *link = graph->half_edges[half_edge].next;
        int shared = find_common_border(graph, graph->half_edges[half_edge].neighbour, survivor);
        if (shared == NONE) {
            attach_half_edge(graph, half_edge, survivor);
            push_candidate(graph, half_edge / 2);
            continue;
        }
        BpBorder *joined = &graph->borders[shared], *border = &graph->borders[half_edge / 2];
        *joined = (BpBorder){MIN(joined->pair, border->pair), joined->strength + border->strength,
                             joined->length + border->length};
        border->length = 0;
        push_candidate(graph, shared);
    }
}

/* Lazy deletion: skips heap entries that differ from `latest[border]`, as after a border has moved to another
 * region. Other entries are re-evaluated only when popped, and pushed again if their cost has risen. */
static int pop_cheapest_border(Graph *graph)
{
    for (;;) {
        MergeCandidate candidate = pop_candidate(graph), latest = graph->latest[candidate.border];
        if (!graph->borders[candidate.border].length || candidate.level != latest.level ||
            candidate.pair != latest.pair)
            continue;
        if (!has_higher_priority(candidate, make_candidate(graph, candidate.border)))
            return candidate.border;
        push_candidate(graph, candidate.border);
    }
}

void bp_merge_basins(BpJob *job, BpHierarchy *hierarchy, BpBasinStats stats, double min_area)
{
    const int basin_count = hierarchy->count;
    BpMerge *merges = hierarchy->merges;
    size_t max_border_count = 3 * (size_t)basin_count; /* the maximum for a planar map */
    Graph graph = {
        .borders = bp_job_allocate_host(job, sizeof(BpBorder) * max_border_count),
        .half_edges = bp_job_allocate_host(job, sizeof(HalfEdge) * 2 * max_border_count),
        .regions = bp_job_allocate_host(job, sizeof(Region) * basin_count),
        .heap = bp_job_allocate_host(job, sizeof(MergeCandidate) * CANDIDATES_PER_BORDER * max_border_count),
        .latest = bp_job_allocate_host(job, sizeof(MergeCandidate) * max_border_count),
        .min_area = min_area,
    };
    if (bp_job_has_failed(job))
        return;
    build_graph(&graph, stats, basin_count);

    int survivor = 0;
    float level = -INFINITY;
    for (int step = 0; step < basin_count - 1 && !bp_job_has_failed(job); step++) {
        int border = pop_cheapest_border(&graph), half_edge = 2 * border;
        int a = graph.half_edges[half_edge].neighbour, b = graph.half_edges[half_edge + 1].neighbour;
        /* Union by size, so that no basin is more than log n merges from its root. */
        int difference = graph.regions[a].basin_count - graph.regions[b].basin_count;
        survivor = difference > 0 ? a : difference < 0 ? b : MIN(a, b);
        int removed = a + b - survivor;
        level = fmaxf(level, graph.latest[border].level);
        merges[removed] = (BpMerge){survivor, step, fminf(level, 1)};
        graph.borders[border].length = 0;
        merge_regions(&graph, survivor, removed);
        if (step % MERGES_BETWEEN_REPORTS == 0)
            bp_job_report_progress(job, BP_MERGING_PROGRESS);
    }
    merges[survivor] = (BpMerge){survivor, basin_count - 1, INFINITY};
}
