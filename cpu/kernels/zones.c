/* Classification and the KNN filter, one vector of pixels at a time. */
#include "cpu/kernels/isa.h"
#include "filters/knn/search.h"
#include "filters/zones/scoring.h"

static void classify_tile(const void *data, const BpTile *tile)
{
    const struct bp_classify_args args = *(const struct bp_classify_args *)data;
    const int feature_slot_count = bp_count_feature_slots(&args);
    BpVector *scratch =
        g_aligned_alloc(feature_slot_count + bp_count_score_slots(&args), sizeof *scratch, sizeof *scratch);
    for (int x = tile->left; x < tile->right; x += BP_LANES)
        bp_classify_pixels(&args, args.first_pixel + x, (BpWorkGroup){0, 1, scratch, scratch + feature_slot_count});
    g_aligned_free(scratch);
}

BP_CPU_KERNEL(classify) = {classify_tile, 2048, 1};

static void knn_filter_tile(const void *data, const BpTile *tile)
{
    const struct bp_knn_filter_args args = *(const struct bp_knn_filter_args *)data;
    BpVector scratch[BP_MAX_NEIGHBOURS + BP_INSERT_UNROLL];
    for (int y = tile->top; y < tile->bottom; y++)
        for (int x = tile->left; x < tile->right; x += BP_LANES)
            bp_knn_filter_pixels(&args, x, args.top + y, scratch);
}

BP_CPU_KERNEL(knn_filter) = {knn_filter_tile, 128, 32};
