#include "filters/calibrate/params.h"

#include <glib/gi18n-lib.h>

bool bp_calibrate_has_gain(const BpSettings *settings)
{
    return bp_settings_is_set(settings, &bp_param_gain) || bp_settings_is_set(settings, &bp_param_offset);
}

static bool has_white(const BpSettings *settings)
{
    return bp_settings_is_set(settings, &bp_param_white);
}

static bool has_references(const BpSettings *settings)
{
    return bp_settings_is_set(settings, &bp_param_dark) || bp_settings_is_set(settings, &bp_param_flat) ||
           has_white(settings);
}

static bool has_targets(const BpSettings *settings)
{
    return bp_settings_is_set(settings, &bp_param_targets);
}

bool bp_calibrate_uses_metadata(const BpSettings *settings)
{
    return !bp_calibrate_has_gain(settings) && !has_references(settings) && !has_targets(settings);
}

bool bp_calibrate_may_have_haze(const BpSettings *settings)
{
    return bp_settings_get(settings, &bp_param_quantity) == BP_REFLECTANCE && !has_references(settings) &&
           !has_targets(settings);
}

static bool removes_haze(const BpSettings *settings)
{
    return bp_calibrate_may_have_haze(settings) && bp_settings_get(settings, &bp_param_haze) == BP_HAZE_DOS1;
}

/* A parameter that would be rejected stays enabled in the dialog while it is set, so that it can be cleared. */
#define DEFINE_IS_ENABLED(name, condition)                                                   \
    static bool is_##name##_enabled(const BpSettings *settings)                              \
    {                                                                                        \
        return condition(settings) || bp_settings_is_set(settings, &bp_param_##name) ||      \
               bp_settings_get(settings, &bp_param_##name) != bp_param_##name.default_value; \
    }
DEFINE_IS_ENABLED(metadata, bp_calibrate_uses_metadata)
DEFINE_IS_ENABLED(band, bp_calibrate_uses_metadata)
DEFINE_IS_ENABLED(quantity, bp_calibrate_uses_metadata)
DEFINE_IS_ENABLED(haze, bp_calibrate_may_have_haze)
DEFINE_IS_ENABLED(panel, has_white)
DEFINE_IS_ENABLED(reflectances, has_targets)

const BpParam bp_param_metadata = {
    .name = "metadata",
    .label = N_("Metadata"),
    .help = N_("Landsat's MTL file or Sentinel-2's MTD_MSIL file. If empty, it is looked for beside the image"),
    .type = BP_PARAM_INPUT_FILE,
    .is_enabled = is_metadata_enabled,
};

const BpParam bp_param_band = {
    .name = "band",
    .label = N_("Band"),
    .help = N_("The provider's name for each band, such as 4, 6_VCID_1, ST_B10 or B8A. If empty, it is taken from "
               "the name of the layer or file"),
    .type = BP_PARAM_TEXT,
    .is_enabled = is_band_enabled,
};

const BpParam bp_param_quantity = {
    .name = "quantity",
    .label = N_("Quantity"),
    .help =
        N_("What to compute. Level 1 products give it at the top of the atmosphere, and Level 2 products at the "
           "surface"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_REFLECTANCE] = {"reflectance", N_("Reflectance")},
                                  [BP_RADIANCE] = {"radiance", N_("Radiance")},
                                  [BP_TEMPERATURE] = {"temperature", N_("Temperature")},
                                  {nullptr}},
    .is_enabled = is_quantity_enabled,
};

const BpParam bp_param_haze = {
    .name = "haze",
    .label = N_("Haze removal"),
    .help = N_("Dark object subtraction takes the darkest things in each band to reflect 1%, and the rest of their "
               "light to be haze"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_HAZE_NONE] = {"none", N_("None")},
                                  [BP_HAZE_DOS1] = {"dos1", N_("Dark object subtraction (DOS1)")},
                                  {nullptr}},
    .is_enabled = is_haze_enabled,
};

const BpParam bp_param_haze_pixels = {
    .name = "haze-pixels",
    .label = N_("Size of the dark object"),
    .help = N_("The dark object is the lowest number that this many pixels hold"),
    .unit = N_("pixels"),
    .type = BP_PARAM_INTEGER,
    .default_value = 1000,
    .minimum = 1,
    .maximum = 1000000,
    .slider_maximum = 5000,
    .advanced = true,
    .is_enabled = removes_haze,
};

const BpParam bp_param_product_offset = {
    .name = "product-offset",
    .label = N_("Apply Sentinel-2's offset"),
    .help =
        N_("Add the offset that Sentinel-2's metadata states. Turn it off if your supplier has applied it already"),
    .type = BP_PARAM_BOOLEAN,
    .default_value = true,
    .advanced = true,
    .is_enabled = bp_calibrate_uses_metadata,
};

const BpParam bp_param_gain = {
    .name = "gain",
    .label = N_("Gain"),
    .help = N_("Without metadata: what to multiply by. One number, or one for each band"),
    .type = BP_PARAM_TEXT,
    .advanced = true,
};

const BpParam bp_param_offset = {
    .name = "offset",
    .label = N_("Offset"),
    .help = N_("Without metadata: what to add after the gain. One number, or one for each band"),
    .type = BP_PARAM_TEXT,
    .advanced = true,
};

const BpParam bp_param_dark = {
    .name = "dark",
    .label = N_("Dark frame"),
    .help = N_("A picture taken without light, which is subtracted from the source and from the other references"),
    .type = BP_PARAM_BANDS,
    .advanced = true,
};

const BpParam bp_param_flat = {
    .name = "flat",
    .label = N_("Flat field"),
    .help = N_("A picture of even light, which evens out the source and keeps its scale"),
    .type = BP_PARAM_BANDS,
    .advanced = true,
};

const BpParam bp_param_white = {
    .name = "white",
    .label = N_("White reference"),
    .help = N_("A picture of a white panel, which turns the source into reflectance"),
    .type = BP_PARAM_BANDS,
    .advanced = true,
};

const BpParam bp_param_panel = {
    .name = "panel",
    .label = N_("Panel's reflectance"),
    .help = N_("The reflectance of the white reference, 1 if empty. One number, or one for each band"),
    .type = BP_PARAM_TEXT,
    .advanced = true,
    .is_enabled = is_panel_enabled,
};

const BpParam bp_param_references = {
    .name = "references",
    .label = N_("References are"),
    .help = N_("Frames serve pixel by pixel. The lines of a line scan are averaged, and serve column by column. "
               "Automatic takes a reference of the source's height for a frame"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_REFERENCES_AUTO] = {"auto", N_("Automatic")},
                                  [BP_REFERENCES_FRAMES] = {"frames", N_("Frames")},
                                  [BP_REFERENCES_LINES] = {"lines", N_("Line scans")},
                                  {nullptr}},
    .advanced = true,
    .is_enabled = has_references,
};

const BpParam bp_param_targets = {
    .name = "targets",
    .label = N_("Targets"),
    .help = N_("Marks two or more areas of known reflectance, through which an empirical line is fitted"),
    .type = BP_PARAM_LABELS,
    .advanced = true,
};

const BpParam bp_param_reflectances = {
    .name = "reflectances",
    .label = N_("Targets' reflectances"),
    .help = N_("One number for each target, in their order. If the bands differ: all bands of the first target, "
               "then all of the next"),
    .type = BP_PARAM_TEXT,
    .advanced = true,
    .is_enabled = is_reflectances_enabled,
};

const BpParam bp_param_saturation = {
    .name = "saturation",
    .label = N_("Saturation level"),
    .help = N_("The number from which a pixel counts as saturated. 0 takes the product's, or else the highest that "
               "the picture can hold"),
    .type = BP_PARAM_REAL,
    .maximum = 16777216,
    .slider_maximum = 65535,
    .advanced = true,
};

const BpParam bp_param_saturated = {
    .name = "saturated",
    .label = N_("Mask of saturated pixels"),
    .help = N_("Also make a mask for each band, white where the sensor was saturated"),
    .type = BP_PARAM_BOOLEAN,
};

const BpParam bp_param_coefficients = {
    .name = "table",
    .label = N_("Table"),
    .help = N_("Where to write each band's unit, formula, coefficients and counts"),
    .unit = "csv",
    .type = BP_PARAM_OUTPUT_FILE,
    .advanced = true,
};
