"""The work of each call in calls.py, implemented with OpenCV, SciPy and scikit-learn.

As a command, from file to file: python_peers.py NAME INPUT OUTPUT
"""

import sys
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[Any]


def to_uint8(image: Picture) -> Picture:
    """Some of OpenCV's functions take no other depth."""
    scale = {1: 0, 2: 1 / 257, 4: 255}[image.itemsize]
    return cv2.convertScaleAbs(image, alpha=scale) if scale else image


def stretch_range(values: Picture, like: Picture) -> Picture:
    top, depth = {1: (255, cv2.CV_8U), 2: (65535, cv2.CV_16U), 4: (1, cv2.CV_32F)}[like.itemsize]
    return cv2.normalize(values, None, 0, top, cv2.NORM_MINMAX, depth)


def to_grey(image: Picture) -> Picture:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32, copy=False)


def surfaces(image: Picture) -> Picture:
    return cv2.edgePreservingFilter(to_uint8(image))


def snap_selection(image: Picture) -> Picture:
    height, width, _ = image.shape
    box = width // 4, height // 4, width // 2, height // 2
    return cv2.grabCut(to_uint8(image), None, box, None, None, 5, cv2.GC_INIT_WITH_RECT)[0]


def gabor(image: Picture) -> Picture:
    bell, plane = cv2.getGaussianKernel(29, 4.5, cv2.CV_32F).ravel(), to_grey(image)
    waves = (bell * part(np.arange(-14, 15, dtype=np.float32) * np.pi / 4) for part in (np.cos, np.sin))
    return stretch_range(cv2.magnitude(*(cv2.sepFilter2D(plane, -1, wave, bell) for wave in waves)), image)


def spectrum(image: Picture) -> Picture:
    magnitude = cv2.magnitude(*cv2.split(cv2.dft(to_grey(image), flags=cv2.DFT_COMPLEX_OUTPUT)))
    return np.fft.fftshift(stretch_range(cv2.log(magnitude + 1), image))


def median(image: Picture) -> Picture:
    return cv2.medianBlur(image, 5)


def sobel(image: Picture) -> Picture:
    length = cv2.magnitude(cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1))
    return stretch_range(cv2.cvtColor(length, cv2.COLOR_RGB2GRAY), image)


def canny(image: Picture) -> Picture:
    return cv2.Canny(cv2.GaussianBlur(to_uint8(image), (0, 0), 1.4), 40, 100, L2gradient=True)


def laplacian(image: Picture) -> Picture:
    smooth = cv2.GaussianBlur(image.astype(np.float32, copy=False), (0, 0), 2)
    return stretch_range(cv2.cvtColor(cv2.Laplacian(smooth, -1), cv2.COLOR_RGB2GRAY), image)


def calibrate(image: Picture) -> Picture:
    return cv2.addWeighted(image, 0.5, image, 0, 0.1, dtype=cv2.CV_32F)


def zones(image: Picture) -> Picture:
    from sklearn.cluster import KMeans

    pixels = image.reshape(-1, 3).astype(np.float32, copy=False)
    model = KMeans(6, n_init=4, random_state=0).fit(pixels[np.linspace(0, len(pixels) - 1, 41000, dtype=int)])
    return model.predict(pixels).astype(np.uint8).reshape(image.shape[:2])


def knn(image: Picture) -> Picture:
    from scipy.spatial import cKDTree

    guide = to_grey(image)
    coordinates = np.column_stack([guide.ravel() / np.ptp(guide), 0.035 * np.argwhere(np.ones(guide.shape))])
    neighbours = cKDTree(coordinates).query(coordinates, 40, workers=cv2.getNumThreads())[1]
    return image.reshape(-1, 3)[neighbours].sum(1).argmax(1).astype(np.uint8).reshape(guide.shape)


PEERS = {
    peer.__name__.replace("_", "-"): peer
    for peer in (surfaces, snap_selection, gabor, spectrum, median, sobel, canny, laplacian, calibrate, zones, knn)
}

if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    result = PEERS[name](cv2.imread(source, cv2.IMREAD_UNCHANGED))
    cv2.imwrite(target, result, [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE])
