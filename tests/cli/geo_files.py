"""Geospatial files, made and read by GDAL's own bindings. Importing this skips the tests where those are absent."""

import numpy as np
import pytest

gdal = pytest.importorskip("osgeo.gdal")
gdal_array = pytest.importorskip("osgeo.gdal_array")
gdal.UseExceptions()

TRANSFORM = (500010, 30, 0, 4100010, 0, -30)
DRIVERS = {".tif": "GTiff", ".jp2": "JP2OpenJPEG", ".img": "ENVI"}


def write(path, pixels, *options, system="EPSG:32633", transform=TRANSFORM, nodata=None, edit=None):
    """`pixels` is (rows, columns) or (bands, rows, columns). `edit` gets the dataset before it is stored."""
    bands = pixels.reshape(-1, *pixels.shape[-2:])
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(pixels.dtype)
    memory_dataset = gdal.GetDriverByName("MEM").Create("", pixels.shape[-1], pixels.shape[-2], len(bands), kind)
    if system:
        memory_dataset.SetProjection(system)
        memory_dataset.SetGeoTransform(transform)
    for number, band in enumerate(bands, 1):
        memory_dataset.GetRasterBand(number).WriteArray(band)
        if nodata is not None:
            memory_dataset.GetRasterBand(number).SetNoDataValue(nodata)
    if edit:
        edit(memory_dataset)
    lossless = ["REVERSIBLE=YES", "QUALITY=100"] if path.suffix == ".jp2" else []
    with gdal.config_option("GDAL_PAM_ENABLED", "NO"):
        gdal.GetDriverByName(DRIVERS[path.suffix]).CreateCopy(
            path, memory_dataset, options=[*options, *lossless]
        ).Close()
    return path


def read(path):
    with gdal.Open(path) as file:
        return file.ReadAsArray()


def get_info(path):
    return gdal.Info(path, format="json")


def get_nodata(path):
    with gdal.Open(path) as file:
        return file.GetRasterBand(1).GetNoDataValue()


def get_valid_mask(path):
    with gdal.Open(path) as file:
        return file.GetRasterBand(1).GetMaskBand().ReadAsArray() > 0


def assert_georeferenced(path):
    with gdal.Open(path) as file:
        np.testing.assert_allclose(file.GetGeoTransform(), TRANSFORM)
        assert file.GetSpatialRef().GetUTMZone() == 33
