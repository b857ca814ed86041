"""Writes the GeoTIFFs beside it, with GDAL (pip install rasterio). Each holds 3 × column - 5 × row metres."""

from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine

HEIGHTS = 3.0 * np.arange(40) - 5.0 * np.arange(24)[:, None]
NORTH_UP = Affine(10, 0, 500_000, 0, -20, 5_000_000)
TILED = {"tiled": True, "blockxsize": 16, "blockysize": 16}


def write(name: str, bands: list[np.ndarray], dtype: str, scale: float = 1, offset: float = 0, **options: object) -> None:
    settings = {"crs": "EPSG:32632", "transform": NORTH_UP, "compress": "deflate"} | options
    with rasterio.open(Path(__file__).with_name(f"{name}.tif"), "w", "GTiff", 40, 24, len(bands), dtype=dtype, **settings) as file:
        file.scales, file.offsets = [scale] * len(bands), [offset] * len(bands)
        file.write(np.array(bands).astype(dtype))


write("signed-lzw", [HEIGHTS], "int16", compress="lzw", predictor=2, blockysize=5)
write("float-tiled", [HEIGHTS], "float32", predictor=3, **TILED)
write("double-zstd-big", [HEIGHTS], "float64", compress="zstd", BIGTIFF="YES", ENDIANNESS="BIG")
write("planar", [HEIGHTS, HEIGHTS * 0 + 7], "int32", interleave="band", **TILED)
write("scaled", [(HEIGHTS + 200) * 4], "uint16", scale=0.25, offset=-200)
write("south-up", [HEIGHTS[::-1]], "int16", transform=Affine(10, 0, 500_000, 0, 20, 5_000_000))
write("feet", [HEIGHTS], "int16", crs="EPSG:2222", transform=NORTH_UP * Affine.scale(1 / 0.3048))
write("degrees", [HEIGHTS], "int16", crs="EPSG:4326", transform=Affine(10 / 78846.8, 0, 7, 0, -20 / 111131.8, 45.002))
holed = HEIGHTS.copy()
holed[9:12, 20:22] = -9999
write("holed", [holed], "float32", nodata=-9999)
