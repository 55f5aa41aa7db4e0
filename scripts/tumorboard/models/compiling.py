"""Numba's options. Its cache misses a change here: delete the `.nbi` files after one."""

from numba import njit

from tumorboard.provenance import note_package

note_package("numba")

compiled = njit(cache=True, nogil=True, error_model="numpy")
# These may reorder sums, and assume that no value is NaN.
vectorised = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
inlined = njit(inline="always")
