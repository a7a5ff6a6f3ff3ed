"""A result keeps its source's pixel size, EXIF and XMP, less the location, the thumbnail and the orientation."""

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin
from sample_files import make_noise, make_two_halves, save

TAG, IFD = ExifTags.Base, ExifTags.IFD

XMP = b"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/"
 xmlns:tiff="http://ns.adobe.com/tiff/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:xmpGImg="http://ns.adobe.com/xap/1.0/g/img/" xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 exif:GPSLatitude="51,30.123N" photoshop:City="PRIVATE" drone-dji:GpsLongtitude="PRIVATE" tiff:Orientation="6"
 dc:coverage="PRIVATE">
<dc:subject><rdf:Bag><rdf:li>harbour</rdf:li><rdf:li>dusk</rdf:li></rdf:Bag></dc:subject>
<xmp:Thumbnails><rdf:Alt><rdf:li xmpGImg:image="PRIVATE"/></rdf:Alt></xmp:Thumbnails>
<ext:LocationShown><rdf:Bag><rdf:li ext:Sublocation="PRIVATE"/></rdf:Bag></ext:LocationShown>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def write_photograph(path):
    exif = Image.Exif()
    exif.update({TAG.Make: "Camera", TAG.DateTime: "2020:01:02 03:04:05", TAG.Copyright: "CC0", TAG.Orientation: 6})
    exif[IFD.Exif] = {
        TAG.ExposureTime: TiffImagePlugin.IFDRational(1, 250),
        TAG.LensModel: "50 mm",
        TAG.MakerNote: b"PRIVATE notes",
    }
    exif[IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 7.0), ExifTags.GPS.GPSMapDatum: "PRIVATE"}
    if path.suffix == ".tif":
        exif[TAG.XMLPacket] = XMP
    png_text = PngImagePlugin.PngInfo()
    png_text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    return save(path, make_two_halves(), exif=exif.tobytes(), xmp=XMP, pnginfo=png_text, dpi=(300, 300))


@pytest.mark.parametrize(
    ("call", "source", "target"),
    [
        *[("median", "a.jpg", f"b.{suffix}") for suffix in ("jpg", "png", "tif", "webp")],
        *[("surfaces", f"a.{suffix}", "b.jpg") for suffix in ("png", "tif", "webp")],
        ("canny", "a.tif", "b.tif"),
    ],
)
def test_exif_and_xmp(bipole, tmp_path, call, source, target):
    assert bipole(call, write_photograph(tmp_path / source), "-o", tmp_path / target).stderr == ""
    with Image.open(tmp_path / target) as result:
        exif = result.getexif()
        assert result.size == (48, 64)
        assert (exif[TAG.Make], exif[TAG.DateTime], exif[TAG.Copyright]) == ("Camera", "2020:01:02 03:04:05", "CC0")
        photo_tags = exif.get_ifd(IFD.Exif)
        assert (float(photo_tags[TAG.ExposureTime]), photo_tags[TAG.LensModel]) == (0.004, "50 mm")
        assert exif.get(TAG.Orientation, 1) == 1
        assert not exif.get_ifd(IFD.GPSInfo)
        assert TAG.MakerNote not in photo_tags
        xmp = result.info["xmp"]
        assert b"harbour" in xmp
        assert b"dusk" in xmp
        assert not [token for token in (b"PRIVATE", b"GPS", b"Orientation") if token in xmp]
    assert b"PRIVATE" not in (tmp_path / target).read_bytes()


def test_the_thumbnail_is_dropped(bipole, tmp_path):
    """It would show what the result hides. The EXIF block has a second directory, which points to it."""
    thumbnail = save(tmp_path / "small.jpg", make_noise(8, 8, 3)).read_bytes()
    first = np.array([1, 271, 2, 2, 0, ord("A"), 0, 26, 0], "<u2").tobytes()
    second = np.array([2, 513, 4, 1, 0, 56, 0, 514, 4, 1, 0, len(thumbnail), 0, 0, 0], "<u2").tobytes()
    source = save(
        tmp_path / "a.jpg", make_two_halves(), exif=b"Exif\0\0II*\0\x08\0\0\0" + first + second + thumbnail
    )
    bipole("median", source, "-o", tmp_path / "b.jpg")
    with Image.open(tmp_path / "b.jpg") as result:
        assert result.getexif()[TAG.Make] == "A"
    assert (tmp_path / "b.jpg").read_bytes().count(b"\xff\xd8\xff") == 1


def test_corrupt_tags_cost_only_a_warning(bipole, tmp_path):
    source = save(tmp_path / "a.jpg", make_two_halves(), xmp=b"<x:xmpmeta PRIVATE")
    assert "XMP tags are left out" in bipole("median", source, "-o", tmp_path / "b.jpg").stderr
    assert b"PRIVATE" not in (tmp_path / "b.jpg").read_bytes()


def read_pixel_size(path):
    """In micrometres, along x and y."""
    if path.suffix == ".tif":
        with tifffile.TiffFile(path) as tiff:
            page = tiff.pages[0]
            return {2: 25400, 3: 10000}[page.resolutionunit] / np.array(page.resolution)
    with Image.open(path) as image:
        exif = image.getexif()
        dots_per_inch = (
            (exif[TAG.XResolution], exif[TAG.YResolution]) if path.suffix == ".jpg" else image.info["dpi"]
        )
        return 25400 / np.array(dots_per_inch, float)


def describe_ome(attributes):
    return {
        "description": f'<?xml version="1.0"?><OME><Image><Pixels {attributes}/></Image></OME>',
        "metadata": None,
    }


PIXEL_SIZES = {
    "inch": ({"resolution": (300, 600)}, (25400 / 300, 25400 / 600)),
    "centimetre": ({"resolution": (20000, 20000), "resolutionunit": "centimeter"}, (0.5, 0.5)),
    "imagej-um": ({"imagej": True, "resolution": (2, 4), "metadata": {"unit": "um"}}, (0.5, 0.25)),
    "imagej-escaped": ({"imagej": True, "resolution": (2, 2), "metadata": {"unit": "\\u00B5m"}}, (0.5, 0.5)),
    "ome": (describe_ome('PhysicalSizeX="0.325" PhysicalSizeY="0.65"'), (0.325, 0.65)),
    "ome-nm": (
        describe_ome('PhysicalSizeXUnit="nm" PhysicalSizeX="80" PhysicalSizeY="80" PhysicalSizeYUnit="nm"'),
        (0.08, 0.08),
    ),
}


@pytest.mark.parametrize("source", PIXEL_SIZES)
@pytest.mark.parametrize(
    "call", ["median -o b.tif", "canny -o b.png", "median -o b.jpg", "zones --clusters=2 -o b.tif"]
)
def test_pixel_size(bipole, tmp_path, source, call):
    options, expected = PIXEL_SIZES[source]
    tifffile.imwrite(tmp_path / "a.tif", make_noise(16, 16), **options)
    bipole(*call.split(), "a.tif", cwd=tmp_path)
    np.testing.assert_allclose(read_pixel_size(tmp_path / call.split()[-1]), expected, rtol=1e-4)


@pytest.mark.usefixtures("needs_gdal")
def test_a_pixel_size_that_only_tiff_holds(bipole, tmp_path):
    tifffile.imwrite(
        tmp_path / "a.tif", make_noise(16, 16), imagej=True, resolution=(4, 4), metadata={"unit": "nm"}
    )
    bipole("median", "a.tif", "-o", "out/", cwd=tmp_path)
    np.testing.assert_allclose(read_pixel_size(tmp_path / "out/a.tif"), 0.00025, rtol=1e-4)
    assert "PNG keeps no pixel size" in bipole("median", "a.tif", "-o", "b.png", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("call", "options"),
    [("median", {"resolution": (2, 2), "resolutionunit": "none"}), ("spectrum", {"resolution": (300, 300)})],
)
def test_a_pixel_size_that_does_not_hold_is_not_written(bipole, tmp_path, call, options):
    tifffile.imwrite(tmp_path / "a.tif", make_noise(16, 16), **options)
    bipole(call, tmp_path / "a.tif", "-o", tmp_path / "b.tif")
    np.testing.assert_allclose(read_pixel_size(tmp_path / "b.tif"), 25400 / 72, rtol=1e-4)
