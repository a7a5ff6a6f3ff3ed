"""Files of bands, written and read by GDAL itself."""

import numpy as np
import pytest

gdal = pytest.importorskip("osgeo.gdal")
gdal_array = pytest.importorskip("osgeo.gdal_array")
osr = pytest.importorskip("osgeo.osr")
gdal.UseExceptions()

TRANSFORM = (600000.0, 30.0, 0.0, 4500000.0, 0.0, -30.0)
UTM_32_NORTH = 32632

# As much of a Landsat 8 product's metadata as its bands 4 and 10 need.
METADATA = """GROUP = LANDSAT_METADATA_FILE
  GROUP = PRODUCT_CONTENTS
    LANDSAT_PRODUCT_ID = "LC08_L1TP_193024_20180824_20200831_02_T1"
    PROCESSING_LEVEL = "L1TP"
  END_GROUP = PRODUCT_CONTENTS
  GROUP = IMAGE_ATTRIBUTES
    SPACECRAFT_ID = "LANDSAT_8"
    SENSOR_ID = "OLI_TIRS"
    SUN_ELEVATION = 30.0
    EARTH_SUN_DISTANCE = 1.0
  END_GROUP = IMAGE_ATTRIBUTES
  GROUP = LEVEL1_RADIOMETRIC_RESCALING
    RADIANCE_MULT_BAND_4 = 1.0E-02
    RADIANCE_MULT_BAND_10 = 3.3420E-04
    RADIANCE_ADD_BAND_4 = -50.0
    RADIANCE_ADD_BAND_10 = 0.10000
    REFLECTANCE_MULT_BAND_4 = 2.0000E-05
    REFLECTANCE_ADD_BAND_4 = -0.100000
  END_GROUP = LEVEL1_RADIOMETRIC_RESCALING
  GROUP = LEVEL1_THERMAL_CONSTANTS
    K1_CONSTANT_BAND_10 = 774.8853
    K2_CONSTANT_BAND_10 = 1321.0789
  END_GROUP = LEVEL1_THERMAL_CONSTANTS
END_GROUP = LANDSAT_METADATA_FILE
END
"""
PRODUCT = "LC08_L1TP_193024_20180824_20200831_02_T1"


def write(path, bands, nodata=None, names=(), driver="GTiff", transform=TRANSFORM, epsg=UTM_32_NORTH):
    """`bands` is bands, rows, columns."""
    dataset = gdal_array.OpenArray(np.ascontiguousarray(bands))
    dataset = gdal.GetDriverByName("MEM").CreateCopy("", dataset)
    system = osr.SpatialReference()
    system.ImportFromEPSG(epsg)
    dataset.SetSpatialRef(system)
    dataset.SetGeoTransform(transform)
    for number in range(1, len(bands) + 1):
        if nodata is not None:
            dataset.GetRasterBand(number).SetNoDataValue(nodata)
        if names:
            dataset.GetRasterBand(number).SetDescription(names[number - 1])
    gdal.GetDriverByName(driver).CreateCopy(str(path), dataset).Close()
    return path


def read(path):
    return gdal.Open(str(path))


def get_georeference(dataset):
    dataset.GetSpatialRef().AutoIdentifyEPSG()
    return dataset.GetGeoTransform(), int(dataset.GetSpatialRef().GetAuthorityCode(None))


def write_product(directory):
    """Bands 4 and 10 with the same samples, and their metadata file. Returns the samples, of which 0 is fill."""
    counts = np.random.default_rng(5).integers(20000, 32000, (140, 163), "uint16")
    counts[:4, :9] = 0
    (directory / f"{PRODUCT}_MTL.txt").write_text(METADATA)
    for band in (4, 10):
        write(directory / f"{PRODUCT}_B{band}.TIF", counts[None])
    return counts


def to_reflectance(counts):
    return np.where(counts > 0, (2e-5 * counts - 0.1) / 0.5, np.nan)


def to_kelvin(counts):
    return np.where(counts > 0, 1321.0789 / np.log(774.8853 / (3.342e-4 * counts + 0.1) + 1), np.nan)
