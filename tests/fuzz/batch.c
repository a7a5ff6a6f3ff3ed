/* What a batch reads: its records through to the report, other ranks' failures, and frames of video. */
#include "batch/frames.h"
#include "batch/report.h"
#include "batch/temp-files.h"
#include "engine/pool.h"
#include "tests/fuzz/harness.h"

#include <glib/gstdio.h>

static void try_record(const char *bytes, size_t size)
{
    g_auto(BpBatchOptions) call = {0};
    bp_batch_options_parse(
        &call, (char *[]){"canny", "-o", (char *)get_scratch_path(""), "--truth", "people", NULL}, NULL);
    call.output_is_directory = true;
    BpBatch batch = {&call, (char *[]){"picture.png", NULL}, (char *[]){"picture", NULL}, 1, "recipe"};

    g_mkdir(get_scratch_path(BP_MANIFEST_DIRECTORY), 0700);
    g_autoptr(BpItem) first = bp_item_new(&batch, 0);
    g_autofree char *name = g_build_filename(BP_MANIFEST_DIRECTORY, first->key, NULL);
    write_scratch_file(name, bytes, size);
    g_autoptr(BpItem) item = bp_item_new(&batch, 0);
    g_set_str(&item->manifest->cache_key, item->previous_manifest->cache_key);
    bp_item_outputs_are_up_to_date(item);

    g_autoptr(GHashTable) failures = bp_failures_new();
    g_unlink(get_scratch_path(BP_REPORT_FILE_NAME));
    g_autofree char *page = NULL;
    g_assert(bp_html_report_write(&batch, &(BpBatchRunInfo){failures, 1}, &(BpScore){0}, NULL));
    g_assert(g_file_get_contents(get_scratch_path(BP_REPORT_FILE_NAME), &page, NULL, NULL));
    g_assert(g_utf8_validate(page, -1, NULL) && g_str_has_suffix(page, "</main>\n"));
}

static void try_failures(const char *bytes, size_t size)
{
    g_mkdir(get_scratch_path("shares"), 0700);
    write_scratch_file("shares/0", bytes, size);
    g_autoptr(GHashTable) failures = bp_failures_new();
    bool is_last;
    g_assert(
        bp_shard_finish(&(BpShard){.rank = 1, .count = 2}, get_scratch_path("shares"), failures, &is_last, NULL));
    g_assert(is_last);
}

static void check_is_written_alike(BpImage *frame)
{
    g_autofree void *pixels = g_memdup2(frame->pixels, bp_image_get_bytes(frame));
    FILE *stream = fmemopen(NULL, bp_image_get_bytes(frame) + 200, "w+");
    bp_frame_write(stream, frame, NULL);
    fseek(stream, 0, SEEK_SET);
    g_autoptr(BpImage) again = bp_frame_read(stream, NULL);
    fclose(stream);
    g_assert(again->width == frame->width && again->colours == frame->colours);
    g_assert_cmpmem(again->pixels, bp_image_get_bytes(again), pixels, bp_image_get_bytes(frame));
}

static void try_frames(const char *bytes, size_t size)
{
    FILE *stream = fmemopen((void *)bytes, size, "r");
    g_autoptr(GError) error = NULL;
    for (BpImage *frame; (frame = bp_frame_read(stream, &error)); bp_image_free(frame))
        check_is_written_alike(frame);
    g_assert(error || feof(stream));
    fclose(stream);
    bp_pool_trim();
}

void try_input(const char *bytes, size_t size)
{
    try_named_reader(
        (const Reader[]){{"record", try_record}, {"failures", try_failures}, {"frames", try_frames}, {NULL}}, bytes,
        size);
}
