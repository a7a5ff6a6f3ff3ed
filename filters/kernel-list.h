/* The name of every kernel. NAME takes a `struct bp_NAME_args`, which filters/kernels.h brings. */
#pragma once

/* A pixel kernel is one function, bp_NAME_at(), which each back end calls for every cell of the grid.
 * X(name, margin, typing): the margin is how far it looks along a row. */
#define BP_PIXEL_KERNELS(X)                         \
    X(pad_kernels, 0, BP_UNTYPED)                   \
    X(extract_tiles, 0, BP_UNTYPED)                 \
    X(multiply_spectra, 0, BP_UNTYPED)              \
    X(merge_tiles, 0, BP_UNTYPED)                   \
    X(merge_energy_tiles, 0, BP_UNTYPED)            \
    X(make_wavelet, 0, BP_UNTYPED)                  \
    X(sum_rows, 0, BP_UNTYPED)                      \
    X(remove_wavelet_dc, 0, BP_UNTYPED)             \
    X(measure_border_jumps, 0, BP_UNTYPED)          \
    X(remove_smooth_component, 0, BP_UNTYPED)       \
    X(expand_spectrum_data, 1, BP_UNTYPED)          \
    X(select_max_magnitude, 0, BP_UNTYPED)          \
    X(expand_spectrum_display, 1, BP_PER_SAMPLE)    \
    X(clear_nodata, 0, BP_PER_FORMAT)               \
    X(style_lines, 0, BP_PER_FORMAT)                \
    X(flood_blocks, 0, BP_UNTYPED)                  \
    X(init_runs, 0, BP_UNTYPED)                     \
    X(link_runs, 0, BP_UNTYPED)                     \
    X(count_runs, 0, BP_UNTYPED)                    \
    X(filter_runs, 0, BP_UNTYPED)                   \
    X(replace_fill, 0, BP_UNTYPED)                  \
    X(sample_neighbourhoods, 0, BP_UNTYPED)         \
    X(replace_outliers, 0, BP_UNTYPED)              \
    X(downsample_input, 0, BP_PER_FORMAT)           \
    X(measure_input, 0, BP_UNTYPED)                 \
    X(inpaint_pull, 1, BP_UNTYPED)                  \
    X(inpaint_push, 0, BP_UNTYPED)                  \
    X(merge_shape_strength, 0, BP_UNTYPED)          \
    X(compute_type2_cells, 0, BP_UNTYPED)           \
    X(pad_window, BP_MAX_MODEL_PADDING, BP_UNTYPED) \
    X(downsample_2x, 1, BP_UNTYPED)                 \
    X(subtract_surround, 4, BP_UNTYPED)             \
    X(compute_type1_cells, 2, BP_UNTYPED)           \
    X(smooth_strength, 1, BP_UNTYPED)               \
    X(gather_cells, 0, BP_UNTYPED)                  \
    X(measure_cells, 0, BP_UNTYPED)                 \
    X(quantise_cells, 0, BP_UNTYPED)                \
    X(smooth_ridges, 5, BP_UNTYPED)                 \
    X(compute_ridge_normals, 2, BP_UNTYPED)         \
    X(measure_displacements, 0, BP_PER_FORMAT)      \
    X(smooth_displacements, 3, BP_UNTYPED)          \
    X(warp_strength, 0, BP_UNTYPED)                 \
    X(upsample_rows, 0, BP_UNTYPED)                 \
    X(draw_strength, 0, BP_PER_SAMPLE)              \
    X(draw_ridges, 1, BP_PER_SAMPLE)                \
    X(find_descent, 1, BP_UNTYPED)                  \
    X(resolve_sinks, 0, BP_UNTYPED)                 \
    X(count_sinks, 0, BP_UNTYPED)                   \
    X(accumulate_basins, 0, BP_UNTYPED)             \
    X(label_sinks, 0, BP_UNTYPED)                   \
    X(label_basins, 0, BP_UNTYPED)                  \
    X(accumulate_borders, 0, BP_UNTYPED)            \
    X(find_interior_pixels, 0, BP_UNTYPED)          \
    X(measure_ridge_distance, 1, BP_UNTYPED)        \
    X(sample_interior_colours, 0, BP_PER_FORMAT)    \
    X(upsample_basins_nearest, 0, BP_UNTYPED)       \
    X(refine_borders, 0, BP_PER_FORMAT)             \
    X(encode_runs, 0, BP_UNTYPED)                   \
    X(update_runs, 0, BP_UNTYPED)                   \
    X(convert_labels_to_mask, 0, BP_UNTYPED)        \
    X(store_selection, 0, BP_UNTYPED)               \
    X(measure_basins, 0, BP_PER_FORMAT)             \
    X(paint_colours, 0, BP_PER_FORMAT)              \
    X(paint_labels, 0, BP_PER_FORMAT)               \
    X(paint_borders, 1, BP_PER_SAMPLE)              \
    X(average_cells, 0, BP_PER_FORMAT)              \
    X(measure_roughness, 1, BP_UNTYPED)             \
    X(erode_roughness, 3, BP_UNTYPED)               \
    X(compute_contrast_gain, 3, BP_UNTYPED)         \
    X(compute_conductance, 2, BP_UNTYPED)           \
    X(extend_conductance, 0, BP_UNTYPED)            \
    X(diffuse_colours, 0, BP_UNTYPED)               \
    X(fuse_scale, 0, BP_UNTYPED)                    \
    X(find_nodata_blocks, 0, BP_PER_FORMAT)         \
    X(restore_samples, 0, BP_PER_FORMAT)            \
    X(copy_band, 0, BP_PER_SAMPLE)                  \
    X(unpack_channels, 0, BP_PER_SAMPLE)            \
    X(pack_channels, 0, BP_UNTYPED)                 \
    X(transpose_planes, 0, BP_UNTYPED)              \
    X(sample_gradient, 0, BP_UNTYPED)               \
    X(prepare_guide, 0, BP_UNTYPED)

/* A strip kernel is one function too, but is called once for each strip: see engine/strips.h. X(name, rows,
 * typing). */
#define BP_STRIP_KERNELS(X)                                       \
    X(calibrate, BP_CALIBRATE_ROWS, BP_PER_SAMPLE)                \
    X(upsample_surfaces, 1, BP_PER_FORMAT)                        \
    X(threshold_lines, BP_STRIP_ROWS, BP_PER_SAMPLE)              \
    X(draw_bits, BP_STRIP_ROWS, BP_PER_SAMPLE)                    \
    X(dilate_lines, BP_STRIP_ROWS, BP_PER_SAMPLE)                 \
    X(inspect_samples, BP_STRIP_ROWS, BP_PER_FORMAT)              \
    X(find_extremes, BP_STRIP_ROWS, BP_UNTYPED)                   \
    X(filter_columns, 1, BP_UNTYPED)                              \
    X(separable_gabor, BP_GABOR_STRIP_ROWS, BP_UNTYPED)           \
    X(compute_quantity, BP_STRIP_ROWS, BP_PER_FORMAT)             \
    X(compute_magnitude, BP_STRIP_ROWS, BP_PER_SAMPLE)            \
    X(suppress_gradient_non_maxima, BP_STRIP_ROWS, BP_PER_FORMAT) \
    X(mark_zero_crossings, BP_STRIP_ROWS, BP_PER_FORMAT)

/* A tiled kernel shares its maths, but each back end brings its own loops and memory layout. */
#define BP_TILED_KERNELS(X)  \
    BP_FAST_PATH_KERNELS(X)  \
    X(compute_complex_cells) \
    X(run_iteration)         \
    X(project_feedback)      \
    X(fuse_feedback)         \
    X(read_out)              \
    X(select_in_patches)     \
    X(smooth_gaussian)       \
    X(slide_window)          \
    X(classify)              \
    X(knn_filter)

/* These beat a general method in some cases only, and each back end says which: see BP_SUPPORTS_FAST_PATH. */
#define BP_FAST_PATH_KERNELS(X) \
    X(convolve_direct)          \
    X(select_by_network)        \
    X(select_by_histogram)

#define BP_ALL_KERNELS(X) BP_PIXEL_KERNELS(X) BP_STRIP_KERNELS(X) BP_TILED_KERNELS(X)

#define BP_ENUMERATE_KERNEL(name, ...) BP_KERNEL_##name,
typedef enum { BP_ALL_KERNELS(BP_ENUMERATE_KERNEL) BP_KERNEL_COUNT } BpKernel;
