#include "filters/snap/basin-labelling.h"

/* Relative to a mislabelled pixel at distance `radius` from the lasso, which costs 1. Tuned on BSDS500's `val`
 * split. */
#define MAX_PIXEL_COST 2
#define OUTLINE_COST .5 /* per pixel of outline at merge level 0, times `radius` */
#define OUTLINE_COST_DECAY 6

/* A region is selected if it contains this fraction of the stroke, or is mostly covered by it. */
#define MIN_STROKE_FRACTION .03

/* A region of the hierarchy. */
typedef struct {
    double costs[2];     /* the minimum cost with label 0 (outside) and 1 (inside) */
    double outline_cost; /* of its whole perimeter */
} RegionCosts;

/* flips[label][part]: whether each part of a merge takes the opposite label, given the merged region's `label`. */
typedef struct {
    int removed;
    bool flips[2][2];
    double outline_cost; /* of the border between the two parts */
} MergeDecision;

/* An edge between two pixels of different basins, and the cost of an outline along it. */
typedef struct {
    int basins[2];
    float cost;
} BoundaryEdge;

static GArray *compute_outline_costs(const BpHierarchy *hierarchy, double radius, RegionCosts *nodes,
                                     MergeDecision *decisions)
{
    const BpIntPlane basins = hierarchy->basins;
    GArray *edges = g_array_new(false, false, sizeof(BoundaryEdge));
    for (int basin = 0; basin < hierarchy->count; basin++)
        decisions[hierarchy->merges[basin].step] = (MergeDecision){basin};
    for (int y = 0; y < basins.height; y++)
        for (int x = 0; x < basins.width; x++) {
            const int *pixel = basins.values + (size_t)y * basins.width + x;
            int neighbours[2] = {pixel[x + 1 < basins.width], pixel[y + 1 < basins.height ? basins.width : 0]};
            for (int i = 0; i < 2; i++) {
                if (neighbours[i] == *pixel)
                    continue;
                BpMerge merge = bp_find_common_merge(hierarchy->merges, *pixel, neighbours[i]);
                BoundaryEdge edge = {{*pixel, neighbours[i]},
                                     (float)(OUTLINE_COST * radius) * expf(-OUTLINE_COST_DECAY * merge.level)};
                decisions[merge.step].outline_cost += edge.cost;
                nodes[*pixel].outline_cost += edge.cost;
                nodes[neighbours[i]].outline_cost += edge.cost;
                g_array_append_val(edges, edge);
            }
        }
    return edges;
}

/* A union-find node for the connected components of one label, indexed by basin. */
typedef struct {
    int parent;
    double gain; /* the cost saved by flipping its label */
} Component;

static int find_root(Component *components, int basin)
{
    while (components[basin].parent != basin)
        basin = components[basin].parent = components[components[basin].parent].parent;
    return basin;
}

/* choose_regions() evaluates a component only if it is a region of the hierarchy. The remainder between two flipped
 * regions can thus be an island or a hole whose outline costs more than it saves. */
static void flip_outlier_components(const GArray *edges, const RegionCosts *basins, int basin_count, int label,
                                    int *labels)
{
    const BoundaryEdge *edge_data = (const BoundaryEdge *)edges->data;
    g_autofree Component *components = g_new0(Component, basin_count);
    for (int basin = 0; basin < basin_count; basin++)
        components[basin].parent = basin;
    for (guint i = 0; i < edges->len; i++)
        if (labels[edge_data[i].basins[0]] == label && labels[edge_data[i].basins[1]] == label)
            components[find_root(components, edge_data[i].basins[0])].parent =
                find_root(components, edge_data[i].basins[1]);

    for (guint i = 0; i < edges->len; i++)
        if (labels[edge_data[i].basins[0]] != labels[edge_data[i].basins[1]])
            components[find_root(components, edge_data[i].basins[labels[edge_data[i].basins[1]] == label])].gain +=
                edge_data[i].cost;
    for (int basin = 0; basin < basin_count; basin++)
        components[find_root(components, basin)].gain += basins[basin].costs[label] - basins[basin].costs[!label];
    for (int basin = 0; basin < basin_count; basin++)
        if (labels[basin] == label && components[find_root(components, basin)].gain > 0)
            labels[basin] = !label;
}

/* Finds the minimum-cost labelling by bottom-up dynamic programming on the hierarchy. Overwrites `nodes`. */
static void choose_regions(const BpHierarchy *hierarchy, RegionCosts *nodes, MergeDecision *decisions, int *labels)
{
    const int count = hierarchy->count;
    for (MergeDecision *decision = decisions; decision < decisions + count - 1; decision++) {
        BpMerge merge = hierarchy->merges[decision->removed];
        const RegionCosts parts[2] = {nodes[merge.into], nodes[decision->removed]};
        nodes[merge.into].outline_cost += parts[1].outline_cost - 2 * decision->outline_cost;
        for (int label = 0; label < 2; label++) {
            double unsplit_cost = parts[0].costs[label] + parts[1].costs[label];
            double split_costs[2] = {parts[0].costs[!label] + parts[1].costs[label] + parts[0].outline_cost,
                                     parts[0].costs[label] + parts[1].costs[!label] + parts[1].outline_cost};
            int flipped_part = split_costs[1] < split_costs[0];
            decision->flips[label][flipped_part] = split_costs[flipped_part] < unsplit_cost;
            nodes[merge.into].costs[label] = MIN(split_costs[flipped_part], unsplit_cost);
        }
    }

    int root = decisions[count - 1].removed;
    labels[root] = nodes[root].costs[1] < nodes[root].costs[0];
    for (int step = count - 2; step >= 0; step--) {
        const MergeDecision *decision = &decisions[step];
        int survivor = hierarchy->merges[decision->removed].into, label = labels[survivor];
        labels[survivor] = label ^ decision->flips[label][0];
        labels[decision->removed] = label ^ decision->flips[label][1];
    }
}

/* The cost of a pixel on the wrong side of the lasso rises with its distance, and that of an outline falls with the
 * level of its border. */
void bp_label_basins_by_lasso(BpJob *job, const BpHierarchy *hierarchy, const BpSelectionDistance *distance,
                              double radius, int *labels)
{
    const int count = hierarchy->count;
    RegionCosts *nodes = bp_job_allocate_host(job, sizeof *nodes * count);
    MergeDecision *decisions = bp_job_allocate_host(job, sizeof *decisions * count);
    if (bp_job_has_failed(job))
        return;
    memset(nodes, 0, sizeof *nodes * count);
    for (size_t i = 0; i < bp_planes_get_area(distance->plane); i++) {
        double signed_distance = distance->plane.values[i];
        nodes[hierarchy->basins.values[i]].costs[signed_distance < 0] +=
            fmin(fabs(signed_distance) / radius, MAX_PIXEL_COST);
    }
    g_autoptr(GArray) edges = compute_outline_costs(hierarchy, radius, nodes, decisions);
    g_autofree RegionCosts *regions = g_memdup2(nodes, sizeof *nodes * count);
    choose_regions(hierarchy, regions, decisions, labels);
    flip_outlier_components(edges, nodes, count, 1, labels);
    flip_outlier_components(edges, nodes, count, 0, labels);
}

void bp_label_basins_by_scribble(BpJob *job, const BpHierarchy *hierarchy, const BpSelectionDistance *distance,
                                 int merge_count, int *labels)
{
    int(*counts)[2] = bp_job_allocate_host(job, sizeof *counts * hierarchy->count);
    if (!counts)
        return;
    memset(counts, 0, sizeof *counts * hierarchy->count);
    bp_hierarchy_get_regions(hierarchy, merge_count, labels);
    for (size_t i = 0; i < bp_planes_get_area(distance->plane); i++)
        counts[labels[hierarchy->basins.values[i]]][distance->plane.values[i] > 0]++;
    for (int basin = 0; basin < hierarchy->count; basin++) {
        const int *count = counts[labels[basin]];
        labels[basin] = count[1] >= MIN_STROKE_FRACTION * distance->area || count[1] > count[0];
    }
}
