#include "ui/preview.h"

#include "ui/remove-item.h"

#include <glib/gi18n-lib.h>

enum { POLL_MILLISECONDS = 200 };

/* The image state that an edit changes even while undo is frozen. It is saved, and undo is frozen, for one edit at
 * a time, because the user can edit the image while the dialog is open. */
typedef struct {
    GimpImage *image;
    bool was_clean;
    GimpLayer **selected_layers;
    GimpChannel **selected_channels;
    GimpPath **selected_paths;
} FrozenUndoScope;

static FrozenUndoScope begin_frozen_undo(GimpImage *image)
{
    FrozenUndoScope edit = {image, !gimp_image_is_dirty(image), gimp_image_get_selected_layers(image),
                            gimp_image_get_selected_channels(image), gimp_image_get_selected_paths(image)};
    gimp_image_undo_freeze(image);
    return edit;
}

/* Undo must be frozen, so that this adds no step. */
static void mark_dirty(GimpImage *image)
{
    gimp_image_undo_group_start(image);
    gimp_image_undo_group_end(image);
}

static void end_frozen_undo(FrozenUndoScope *edit)
{
    if (edit->selected_channels && *edit->selected_channels)
        gimp_image_set_selected_channels(edit->image, (const GimpChannel **)edit->selected_channels);
    else if (edit->selected_layers)
        gimp_image_set_selected_layers(edit->image, (const GimpLayer **)edit->selected_layers);
    if (edit->selected_paths)
        gimp_image_set_selected_paths(edit->image, (const GimpPath **)edit->selected_paths);
    /* GIMP counts changes, and the count is negative after an undo past the last save. */
    if (!edit->was_clean && !gimp_image_is_dirty(edit->image))
        mark_dirty(edit->image);
    gimp_image_undo_thaw(edit->image);
    if (edit->was_clean)
        gimp_image_clean_all(edit->image);

    g_free(edit->selected_layers);
    g_free(edit->selected_channels);
    g_free(edit->selected_paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrozenUndoScope, end_frozen_undo)

/* The URI and ETag of `file`, which change whenever it is written. Empty for nullptr. */
static char *get_file_signature(GFile *file)
{
    g_autoptr(GFileInfo) info =
        file ? g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE, G_FILE_QUERY_INFO_NONE, nullptr, nullptr)
             : nullptr;
    g_autofree char *uri = info ? g_file_get_uri(file) : nullptr;
    return info ? g_strconcat(uri, " ", g_file_info_get_etag(info), nullptr) : g_strdup("");
}

/* Updates `*signature`, which is nullptr at first. Warns and returns true if `file` has been written since. */
static bool poll_file(GFile *file, char **signature)
{
    g_autofree char *previous = *signature;
    *signature = get_file_signature(file);
    if (!previous || !**signature || g_str_equal(previous, *signature))
        return false;

    g_autofree char *message =
        g_strdup_printf(_("“%s” was written with Bipole's preview in it. Write it again after closing the dialog."),
                        gimp_file_get_utf8_name(file));
    gimp_message(message);
    return true;
}

static gboolean poll_files(void *data)
{
    BpPreview *preview = data;
    g_autoptr(GFile) xcf = gimp_image_get_xcf_file(preview->image);
    g_autoptr(GFile) export = gimp_image_get_exported_file(preview->image);
    if (!export)
        export = gimp_image_get_imported_file(preview->image); /* the target of File > Overwrite */

    poll_file(export, &preview->export_signature);
    if (poll_file(xcf, &preview->xcf_signature)) {
        preview->is_in_xcf = true;
        g_auto(FrozenUndoScope) edit = begin_frozen_undo(preview->image);
        edit.was_clean = false;
    }
    return G_SOURCE_CONTINUE;
}

static void stop_polling(BpPreview *preview)
{
    poll_files(preview);
    g_clear_handle_id(&preview->poll_source, g_source_remove);
    g_clear_pointer(&preview->xcf_signature, g_free);
    g_clear_pointer(&preview->export_signature, g_free);
}

void bp_preview_remove_items(BpPreview *preview)
{
    g_autoptr(GPtrArray) items = g_steal_pointer(&preview->items);
    if (!items)
        return;

    stop_polling(preview);
    g_auto(FrozenUndoScope) edit = begin_frozen_undo(preview->image);
    edit.was_clean &= !preview->is_in_xcf;
    preview->is_in_xcf = false;
    /* GIMP keeps a new path selected if there is no other. */
    if (edit.selected_paths && g_ptr_array_find(items, *edit.selected_paths, nullptr))
        *edit.selected_paths = nullptr;
    for (guint i = 0; i < items->len; i++)
        bp_remove_item(preview->image, items->pdata[i]);
}

static void insert_items(BpPreview *preview, BpAddItemsFunc add_items, void *data)
{
    g_auto(FrozenUndoScope) edit = begin_frozen_undo(preview->image);

    preview->items = g_ptr_array_new();
    add_items(data, preview->items);
    for (guint i = 0; i < preview->items->len; i++) {
        g_autofree char *name = gimp_item_get_name(preview->items->pdata[i]);
        /* TRANSLATORS: the name of a temporary layer */
        g_autofree char *preview_name = g_strdup_printf(_("Preview: %s"), name);
        if (!GIMP_IS_LAYER_MASK(preview->items->pdata[i]))
            gimp_item_set_name(preview->items->pdata[i], preview_name);
    }
}

void bp_preview_show(BpPreview *preview, BpAddItemsFunc add_items, void *data)
{
    if (preview->items)
        return;

    poll_files(preview);
    preview->poll_source = g_timeout_add(POLL_MILLISECONDS, poll_files, preview);
    insert_items(preview, add_items, data);
    preview->is_on_canvas = true;
    gimp_displays_flush();
}

void bp_preview_hide(BpPreview *preview)
{
    if (!preview->is_on_canvas)
        return;

    bp_preview_remove_items(preview);
    preview->is_on_canvas = false;
    gimp_displays_flush();
}
