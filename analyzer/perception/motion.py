"""Tell a person from a photograph or a frozen picture, by how the pixels of a face change."""

import cv2
import numpy as np

from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Pixels, Window

ZOOM = 0.5  # only eyes, nose and mouth, so that a passer-by or the next tile does not move it
SIDE = 32
MOVED = 6.0  # grey levels; noise and a new keyframe give up to 5, and someone who sits still 8 up
SAME = 1.0  # grey levels between two frames of a frozen picture
REST_S = 0.35  # a face that has just moved is not looked at again for this long
FROZEN_S = 1.9  # of the very same picture
QUIET_S = 10.0  # with no more than noise; anyone blinks sooner
STIR_S = 0.6  # nearly everyone moves within this long
UNMOVED_S = 1.5  # for a face that has never moved

# A photograph before a moving camera shifts, turns and grows, but keeps its shape.
HEAD_ZOOM, EDGE_MARGIN = 1.1, 0.8
RESHAPED = 0.11  # standard deviations of the head's brightness that such a fit leaves unexplained
RESHAPED_PIXELS = 6  # about an eye
PLAY = 3  # pixels by which the fit may move a patch and stay within the other
SHAPE_KEPT_S = 2.0
LIVELY_SHARE = 0.25  # of its moves change its shape; noise does so in a tenth at most
PROOFS = 5  # so many beyond that share settle it
SAME_FEATURES = 0.85  # as a correlation
ALIGNING = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3


class Motion:
    """Watches one track. `moved_s` is when its face last moved, if ever."""

    def __init__(self, picture: Picture, face: Window, time_s: float) -> None:
        self.moved_s: float | None = None
        self.still = False  # for too long to be a person
        self._place, self._checked_s = face, time_s
        self._before = self._latest = _patch(picture, face.zoomed(ZOOM))
        self._keep_shape(picture, face, time_s)
        self._born_s = time_s
        self._frozen_s = 0.0
        self._proofs = 0.0

    @property
    def lively(self) -> bool:
        """Whether it has blinked, spoken or turned, as no photograph does."""
        return self._proofs > 0

    def update(self, picture: Picture, face: Window, time_s: float) -> None:
        if self.moved_s is not None and time_s - self.moved_s < REST_S:
            return
        now, passed_s = _patch(picture, self._place.zoomed(ZOOM)), time_s - self._checked_s
        self._checked_s = time_s
        if _change(self._before, now) > MOVED:
            self.moved_s, self.still, self._frozen_s, self._place = time_s, False, 0.0, face
            self._before = self._latest = _patch(picture, face.zoomed(ZOOM))
            if self._proofs < PROOFS:
                self._compare_shape(picture, face, time_s)
            return
        self._frozen_s += passed_s * (_change(self._latest, now) <= SAME)
        self._latest = now
        if self.moved_s is None:
            self.still = time_s - self._born_s >= UNMOVED_S
        else:
            self.still = self._frozen_s >= FROZEN_S or time_s - self.moved_s >= QUIET_S

    def _compare_shape(self, picture: Picture, face: Window, time_s: float) -> None:
        reshaped = _reshaping(self._shape, _patch(picture, face.zoomed(self._zoom))) > RESHAPED
        self._proofs = max(self._proofs + reshaped - LIVELY_SHARE, -PROOFS / 2)
        if time_s - self._shape_s >= SHAPE_KEPT_S:
            self._keep_shape(picture, face, time_s)

    def _keep_shape(self, picture: Picture, face: Window, time_s: float) -> None:
        """Stay well inside the picture, whose edge does not move with a photograph."""
        room = min(face.x, face.y, picture.width - face.x, picture.height - face.y) / face.side
        self._zoom = min(max(EDGE_MARGIN * 2 * room, ZOOM), HEAD_ZOOM)
        self._shape, self._shape_s = _patch(picture, face.zoomed(self._zoom)), time_s


def _patch(picture: Picture, area: Window) -> Singles:
    return averaged_grey(picture.crop(area, 3 * SIDE), SIDE)


def averaged_grey(rgb: Pixels, side: int) -> Singles:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)


def same_features(before: Pixels, after: Pixels) -> bool:
    """Tell whether two of the mesh's crops show one face, in whatever light or backdrop."""
    first, second = (averaged_grey(rgb[32:160, 32:160], SIDE) for rgb in (before, after))
    return bool(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED).item() > SAME_FEATURES)


def _change(before: Singles, after: Singles) -> float:
    """Return the second largest local change, less what a change of exposure explains."""
    (mean, spread), (later_mean, later_spread) = (
        [value.item() for value in cv2.meanStdDev(patch)] for patch in (before, after)
    )
    gain = (spread + 1) / (later_spread + 1)
    change = cv2.resize(before - mean - gain * (after - later_mean), (SIDE // 2, SIDE // 2))
    return float(np.partition(np.abs(change).ravel(), -2)[-2])


def _reshaping(before: Singles, after: Singles) -> float:
    """Return what is left of the difference once one face is laid over the other."""
    before, after = (
        np.asarray(cv2.GaussianBlur(patch, (0, 0), 1), np.float32) for patch in (before, after)
    )
    before = before[PLAY:-PLAY, PLAY:-PLAY].copy()
    start = np.array([[1, 0, PLAY], [0, 1, PLAY]], np.float32)
    try:
        whole = np.ones(after.shape, np.uint8)
        _, fit = cv2.findTransformECC(before, after, start, cv2.MOTION_AFFINE, ALIGNING, whole, 1)
    except cv2.error:  # they are too unlike to be laid over each other
        return np.inf
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(after, fit, before.shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    first, second = ((patch - patch.mean()) / (patch.std() + 1) for patch in (before, laid))
    return float(np.partition(np.abs(first - second).ravel(), -RESHAPED_PIXELS)[-RESHAPED_PIXELS])
