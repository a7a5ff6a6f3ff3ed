/* The remaining merges of the hierarchy are replayed on the connected components of the region map. When a merge
 * joins a fragment to another component, the fragment takes the region of the pixel at which they first touch. That
 * depends only on the two regions being merged, not on how they are subdivided, so every cut decides alike. */
#include "filters/segment/connectivity.h"

static constexpr int NONE = -1;

typedef struct {
    const BpRegionRun *runs;
    int run_count, width;
    int *components; /* of each run, numbered in raster order */
    int component_count;
} RunMap;

/* A node of a union-find forest without path compression, so that each union can be traced afterwards. */
typedef struct {
    int region;
    int parent;
    int donor;         /* the component whose region this subtree took when it was attached, or NONE */
    int area;          /* of the subtree */
    int first;         /* the lowest index in the subtree, which breaks ties of area */
    bool is_main;      /* it is the largest component of a region, as far as merges have been replayed */
    bool is_protected; /* it holds what remains of a region of the cut, which a donor would erase */
    int neighbours[2]; /* the last ones found to the left and above, which need no further contact */
} Component;

typedef struct {
    int components[2];
    int next; /* among those of the same merge step */
} Contact;

typedef struct {
    const BpCut *cut;
    Component *components;
    Contact *contacts; /* within rows, then between rows, each in raster order */
    int contact_count;
    int *largest; /* for each region, the root of its largest component, or NONE */
} Forest;

static RunMap encode_runs(BpJob *job, const BpCut *cut, BpIntPlane basins)
{
    const BpGrid spans = bp_make_grid(bp_div_up(basins.width, BP_RUN_SPAN), basins.height);
    const int span_count = spans.width * spans.height;
    const size_t counts_size = sizeof(int) * (span_count + 1);
    const int *regions = bp_job_import(job, cut->regions, sizeof(int) * cut->hierarchy->count);
    int *counts = bp_job_allocate_zeros(job, counts_size);
    BP_LAUNCH(job, encode_runs, spans, basins, regions, counts);

    int *offsets = bp_job_fetch(job, counts, counts_size), run_count = 0;
    for (int span = 0; offsets && span <= span_count; span++) {
        int count = offsets[span];
        offsets[span] = run_count;
        run_count += count;
    }
    BpRegionRun *runs = bp_job_allocate(job, sizeof *runs * run_count);
    BP_LAUNCH(job, encode_runs, spans, basins, regions, bp_job_import(job, offsets, counts_size), runs);
    return (RunMap){bp_job_fetch(job, runs, sizeof *runs * run_count), run_count, basins.width,
                    bp_job_allocate_host(job, sizeof(int) * run_count)};
}

static int get_run_end(const RunMap *map, int run)
{
    return run + 1 < map->run_count && map->runs[run + 1].left ? map->runs[run + 1].left : map->width;
}

/* Two runs that share at least one column, in adjacent rows. */
typedef struct {
    int upper, lower;
} RunPair;

static RunPair get_first_pair(const RunMap *map)
{
    RunPair pair = {0, 0};
    while (pair.lower < map->run_count && map->runs[pair.lower].y == 0)
        pair.lower++;
    return pair;
}

/* In raster order. After the last pair, `lower` is the run count. */
static RunPair get_next_pair(const RunMap *map, RunPair pair)
{
    const int upper_end = get_run_end(map, pair.upper), lower_end = get_run_end(map, pair.lower);
    return (RunPair){pair.upper + (upper_end <= lower_end), pair.lower + (lower_end <= upper_end)};
}

static int find_first_run(int *parents, int run)
{
    while (parents[run] != run)
        run = parents[run] = parents[parents[run]];
    return run;
}

static void label_components(RunMap *map)
{
    int *parents = map->components;
    for (int run = 0; run < map->run_count; run++)
        parents[run] = run;
    for (RunPair pair = get_first_pair(map); pair.lower < map->run_count; pair = get_next_pair(map, pair))
        if (map->runs[pair.upper].region == map->runs[pair.lower].region) {
            int a = find_first_run(parents, pair.upper), b = find_first_run(parents, pair.lower);
            parents[MAX(a, b)] = MIN(a, b);
        }
    /* A parent precedes its child, so its entry already holds the component. */
    for (int run = 0; run < map->run_count; run++)
        map->components[run] = parents[run] == run ? map->component_count++ : map->components[parents[run]];
}

static int get_larger_component(const Component *components, int a, int b)
{
    if (a == NONE || b == NONE)
        return MAX(a, b);
    if (components[a].area != components[b].area)
        return components[a].area > components[b].area ? a : b;
    return components[a].first < components[b].first ? a : b;
}

static void measure_components(Forest *forest, const RunMap *map)
{
    Component *components = forest->components;
    for (int i = 0; i < map->component_count; i++)
        components[i] = (Component){.parent = i, .donor = NONE, .first = i, .neighbours = {NONE, NONE}};
    for (int run = 0; run < map->run_count; run++) {
        components[map->components[run]].region = map->runs[run].region;
        components[map->components[run]].area += get_run_end(map, run) - map->runs[run].left;
    }
    for (int region = 0; region < forest->cut->hierarchy->count; region++)
        forest->largest[region] = NONE;
    for (int i = 0; i < map->component_count; i++)
        forest->largest[components[i].region] =
            get_larger_component(components, forest->largest[components[i].region], i);
    for (int i = 0; i < map->component_count; i++) {
        components[i].is_main = forest->largest[components[i].region] == i;
        components[i].is_protected = components[i].is_main && !forest->cut->may_lose_regions;
    }
}

static void add_contact(Forest *forest, int component, int neighbour, bool is_above)
{
    int *last_neighbour = &forest->components[component].neighbours[is_above];
    if (neighbour == component || neighbour == *last_neighbour)
        return;
    forest->contacts[forest->contact_count++] = (Contact){{neighbour, component}};
    *last_neighbour = neighbour;
}

/* There are at most three for each run. */
static void find_contacts(Forest *forest, const RunMap *map)
{
    for (int run = 0; run < map->run_count; run++)
        if (map->runs[run].left)
            add_contact(forest, map->components[run], map->components[run - 1], false);
    for (RunPair pair = get_first_pair(map); pair.lower < map->run_count; pair = get_next_pair(map, pair))
        add_contact(forest, map->components[pair.lower], map->components[pair.upper], true);
}

static int find_root(const Component *components, int index)
{
    while (components[index].parent != index)
        index = components[index].parent;
    return index;
}

static bool is_fragment(const Forest *forest, int root)
{
    const Component *component = &forest->components[root];
    return !component->is_main && !component->is_protected && component->area <= forest->cut->max_fragment_area;
}

/* Returns the root of the union. */
static int unite_components(Forest *forest, const Contact *contact)
{
    Component *components = forest->components;
    const int roots[2] = {find_root(components, contact->components[0]),
                          find_root(components, contact->components[1])};
    if (roots[0] == roots[1])
        return roots[0];
    const bool is_same_kind = is_fragment(forest, roots[0]) == is_fragment(forest, roots[1]);
    const int kept_side = is_same_kind ? get_larger_component(components, roots[0], roots[1]) == roots[1]
                                       : is_fragment(forest, roots[0]);
    Component *kept = &components[roots[kept_side]], *attached = &components[roots[!kept_side]];
    if (is_fragment(forest, roots[!kept_side]))
        attached->donor = contact->components[kept_side];
    attached->parent = roots[kept_side];
    kept->area += attached->area;
    kept->first = MIN(kept->first, attached->first);
    kept->is_main |= attached->is_main;
    kept->is_protected |= attached->is_protected;
    return roots[kept_side];
}

/* Merges the region rooted at `basin` into another. `first_contact` heads the list of contacts between them. */
static void replay_merge(Forest *forest, int basin, int first_contact)
{
    Component *components = forest->components;
    const int into = forest->cut->hierarchy->merges[basin].into;
    int mains[2] = {forest->largest[basin], forest->largest[into]}, largest = NONE;
    for (int i = first_contact; i != NONE; i = forest->contacts[i].next) {
        int root = unite_components(forest, &forest->contacts[i]);
        largest = get_larger_component(components, largest == NONE ? NONE : find_root(components, largest), root);
    }
    for (int side = 0; side < 2; side++) {
        mains[side] = mains[side] == NONE ? NONE : find_root(components, mains[side]);
        largest = get_larger_component(components, largest, mains[side]);
    }
    /* If a union of fragments is larger than both main components, it becomes the main component. */
    for (int side = 0; side < 2; side++)
        if (mains[side] != NONE) {
            components[mains[side]].is_main = false;
            components[mains[side]].is_protected &= components[largest].is_protected;
        }
    forest->largest[into] = largest;
    if (largest != NONE)
        components[largest].is_main = true;
}

static void replay_merges(BpJob *job, Forest *forest)
{
    const BpHierarchy *hierarchy = forest->cut->hierarchy;
    struct {
        int basin, first_contact;
    } *steps = bp_job_allocate_host(job, sizeof *steps * hierarchy->count);
    if (!steps)
        return;
    for (int basin = 0; basin < hierarchy->count; basin++)
        steps[hierarchy->merges[basin].step] = (typeof(*steps)){basin, NONE};
    for (int i = forest->contact_count - 1; i >= 0; i--) {
        Contact *contact = &forest->contacts[i];
        const int step = bp_find_common_merge(hierarchy->merges, forest->components[contact->components[0]].region,
                                              forest->components[contact->components[1]].region)
                             .step;
        contact->next = steps[step].first_contact;
        steps[step].first_contact = i;
    }
    for (int step = forest->cut->merge_count; step < hierarchy->count - 1; step++)
        replay_merge(forest, steps[step].basin, steps[step].first_contact);
}

/* The last donor on the path to the root decides, and may have taken another region itself. */
static int get_final_region(const Component *components, int index)
{
    int donor = NONE;
    for (int node = index; components[node].parent != node; node = components[node].parent)
        donor = components[node].donor == NONE ? donor : components[node].donor;
    return donor == NONE ? components[index].region : get_final_region(components, donor);
}

static void update_runs(BpJob *job, const Forest *forest, const RunMap *map, BpIntPlane basins)
{
    int *regions = bp_job_allocate_host(job, sizeof(int) * map->component_count), update_count = 0;
    BpRunUpdate *updates = bp_job_allocate_host(job, sizeof *updates * map->run_count);
    if (!updates)
        return;
    for (int i = 0; i < map->component_count; i++)
        regions[i] = get_final_region(forest->components, i);
    for (int i = 0; i < map->run_count; i++) {
        const BpRegionRun run = map->runs[i];
        if (regions[map->components[i]] != run.region)
            updates[update_count++] = (BpRunUpdate){run.y * map->width + run.left, get_run_end(map, i) - run.left,
                                                    regions[map->components[i]]};
    }
    if (update_count)
        BP_LAUNCH(job, update_runs, bp_make_grid(update_count, 1), basins.values,
                  bp_job_import(job, updates, sizeof *updates * update_count));
}

void bp_remove_fragments(BpJob *job, const BpCut *cut, BpIntPlane basins)
{
    RunMap map = encode_runs(job, cut, basins);
    if (bp_job_has_failed(job))
        return;
    label_components(&map);
    Forest forest = {cut, bp_job_allocate_host(job, sizeof(Component) * map.component_count),
                     bp_job_allocate_host(job, sizeof(Contact) * 3 * map.run_count),
                     .largest = bp_job_allocate_host(job, sizeof(int) * cut->hierarchy->count)};
    if (bp_job_has_failed(job))
        return;
    measure_components(&forest, &map);
    find_contacts(&forest, &map);
    replay_merges(job, &forest);
    update_runs(job, &forest, &map, basins);
}
