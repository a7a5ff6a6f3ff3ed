/* Landsat's and Sentinel-2's metadata, through to the rule for each band and quantity. */
#include "filters/calibrate/sensors/product.h"
#include "tests/fuzz/harness.h"

static void try_calibration(const BpProduct *product, const BpBandRequest *request)
{
    GError *error = NULL;
    BpCalibration calibration;
    bp_calibration_init(&calibration, NAN);
    if (succeeded(bp_product_build_calibration(&calibration, product, request, &error), &error)) {
        const BpTransfer *transfer = &calibration.transfer;
        g_assert(transfer->gain > 0);
        g_assert(isfinite(bp_apply_gain_and_offset(transfer, 0)) &&
                 isfinite(bp_apply_gain_and_offset(transfer, (float)calibration.max_dn)));
        g_assert(isfinite(transfer->k1) && isfinite(transfer->k2));
    }
    bp_calibration_clear(&calibration);
}

void try_input(const char *bytes, size_t size)
{
    /* Under this name, a Sentinel-2 product is also the metadata of its own tile. */
    GError *error = NULL;
    g_autoptr(BpProduct) product = bp_product_read(write_scratch_file("MTD_TL.xml", bytes, size), &error);
    if (!succeeded(product, &error))
        return;

    const char *image = "LC09_L1TP_010065_20220129_T34UCF_B4.TIF";
    bp_product_match_name(product, image);
    bp_product_find_band_in_name(product, image, NULL);
    for (guint i = 0; i < product->bands->len; i++)
        for (BpPhysicalQuantity quantity = BP_REFLECTANCE; quantity <= BP_TEMPERATURE; quantity++)
            try_calibration(product,
                            &(BpBandRequest){&g_array_index(product->bands, BpProductBand, i), quantity, true});
}
