"""`bipole calibrate` from file to file, against gdal_calc and GRASS's i.landsat.toar."""

import math
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import BUILD, DATA, LAUNCHER, Usage, make_mosaic, measure_usage, print_heading, print_row

PRODUCT = "LC08_L1TP_193024_20180824_20200831_02_T1"
METADATA = DATA / f"remote-sensing/metadata/{PRODUCT}_MTL.txt"
WIDTH, HEIGHT = 7800, 7900
ROUNDS = 5
INPUTS = {"plain": [], "tiled DEFLATE": ["TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=2"]}
OUTPUTS = {"plain": [], "DEFLATE": ["COMPRESS=DEFLATE", "ZLEVEL=1"]}

Command = list[str | Path]


def write_band(path: Path, options: list[str]) -> None:
    """Photographs with the digital numbers of a Landsat 8 band, in a tilted scene with fill around it."""
    from osgeo import gdal

    y, x = np.ogrid[-HEIGHT // 2 : HEIGHT // 2, -WIDTH // 2 : WIDTH // 2]
    is_inside = (abs(x + y // 4) < 0.41 * WIDTH) & (abs(y - x // 4) < 0.41 * HEIGHT)
    values = (6000 + make_mosaic(WIDTH, HEIGHT, 1, 16)[..., 0] // 6) * is_inside
    gdal.UseExceptions()
    with gdal.GetDriverByName("GTiff").Create(path, WIDTH, HEIGHT, 1, gdal.GDT_UInt16, options) as file:
        file.SetProjection("EPSG:32633")
        file.SetGeoTransform((230385, 30, 0, 5850915, 0, -30))
        file.GetRasterBand(1).SetNoDataValue(0)
        file.GetRasterBand(1).WriteArray(values)


def get_gdal_calc_command(band: Path, result: Path, options: list[str]) -> Command:
    """In single precision, which is its quickest."""
    metadata = dict(re.findall(r"(\w+) = (\S+)", METADATA.read_text()))
    sun = math.sin(math.radians(float(metadata["SUN_ELEVATION"])))
    gain, offset = (float(metadata[f"REFLECTANCE_{token}_BAND_4"]) / sun for token in ("MULT", "ADD"))
    formula = f"--calc=A * float32({gain}) + float32({offset})"
    creation = [f"--co={option}" for option in options]
    return ["gdal_calc.py", "--quiet", "-A", band, "--outfile", result, "--type=Float32", formula, *creation]


def make_grass_project(project: Path) -> None:
    """i.landsat.toar insists on all eleven bands, so the other ten have one pixel."""
    script = "g.region n=1 s=0 e=1 w=0 res=1 && for n in 1 2 3 5 6 7 8 9 10 11; do r.mapcalc dn.$n=9000; done"
    subprocess.run(
        ["grass", "-c", "EPSG:32633", project, "--exec", "sh", "-c", script], capture_output=True, check=True
    )


def get_grass_command(project: Path, band: Path, result: Path, options: list[str]) -> Command:
    script = """r.external input="$1" output=dn.4 && g.region raster=dn.4 &&
        i.landsat.toar input=dn. output=toa. metfile="$2" &&
        r.out.gdal -cfm input=toa.4 output="$3" type=Float32 ${4:+createopt=$4}"""
    arguments: Command = [band, METADATA, result, ",".join(options)]
    return ["grass", project / "PERMANENT", "--exec", "sh", "-c", script, "sh", *arguments]


def measure(command: Command, result: Path) -> Usage:
    result.unlink(missing_ok=True)
    return measure_usage(["env", "GRASS_OVERWRITE=1", *command])


def check_same_work(results: list[Path]) -> None:
    from osgeo import gdal

    bipole_result, *others = (gdal.Open(path).ReadAsArray(buf_xsize=200, buf_ysize=200) for path in results)
    for other in others:
        assert np.nanmax(abs(other - bipole_result)) < 1e-4, "the peers do not do the same work"


def compare_times(directory: Path, band: Path, layout: list[str], options: list[str], device: str) -> list[float]:
    """The best of interleaved runs. gdal_calc is quickest when its output has the blocks of its input."""
    results = [directory / f"{name}.tif" for name in ("bipole", "calc", "threads", "grass")]
    blocks = [option for option in layout if option.startswith("TILED")]
    bipole_result: Command = [
        *LAUNCHER,
        BUILD / "cli/bipole",
        "calibrate",
        band,
        "-o",
        results[0],
        "--metadata",
        METADATA,
    ]
    commands = [
        [*bipole_result, *(["--compress"] if options else []), *(["--device=cpu"] if device == "cpu" else [])],
        get_gdal_calc_command(band, results[1], blocks + options),
        ["env", "GDAL_NUM_THREADS=ALL_CPUS", *get_gdal_calc_command(band, results[2], blocks + options)],
        get_grass_command(directory / "project", band, results[3], options),
    ]
    runs = np.array([list(map(measure, commands, results)) for _ in range(ROUNDS)])
    check_same_work(results)
    (ms, *peers), (cpu_ms, *cpu_peers), _ = runs.min(axis=0).T
    sizes = [path.stat().st_size / 1e6 for path in results[:2]]
    return [ms, *peers, min(peers) / ms, min(cpu_peers) / cpu_ms, runs[:, 0, 2].max(), *sizes]


def file_to_file(device: str) -> None:
    absent = [program for program in ("gdal_calc.py", "grass", "time") if not shutil.which(program)]
    if absent:
        print(f"\ncalibrate.file_to_file is left out: it needs {', '.join(absent)}")
        return
    times = "Bipole", "gdal_calc", "gdal_calc, threads", "GRASS", "ratio", "ratio of CPU time"
    sizes = "peak MB", "file MB", "gdal_calc's file MB"
    print_heading(f"reflectance, {WIDTH}x{HEIGHT}, 16 bits, ms", "input", "output", *times, *sizes)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        band = directory / f"{PRODUCT}_B4.TIF"
        make_grass_project(directory / "project")
        for input_name, layout in INPUTS.items():
            write_band(band, layout)
            for output_name, options in OUTPUTS.items():
                print_row(input_name, output_name, *compare_times(directory, band, layout, options, device))


TABLES = [file_to_file]
