"""Ridge regression on class indicators, with each author's margins as if they were left out.

Both solvers minimise Σᵢ wᵢ‖yᵢ − Wᵀxᵢ‖² + λ‖W‖², where xᵢ also holds a constant 1.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from treegraft_shared.kernels import BoolArray, FloatArray, IntArray, kernel

# A column with more entries than this share of the rows is cheaper in a dense product.
_DENSE_SHARE = 1 / 24
_DENSE_COLUMNS_AT_ONCE = 4096


class Linear(NamedTuple):
    weights: FloatArray
    """Features by classes."""
    intercept: FloatArray


def gram(features: sparse.csr_array) -> FloatArray:
    """The inner product of every pair of rows."""
    columns = features.tocsc()
    height = features.shape[0]
    is_dense = _is_dense(features)
    products = np.zeros((height, height), np.float32)
    _add_lower_products(columns.indptr, columns.indices, columns.data, ~is_dense, products)
    products += np.tril(products, -1).T
    dense = np.flatnonzero(is_dense)
    for start in range(0, len(dense), _DENSE_COLUMNS_AT_ONCE):
        block = columns[:, dense[start : start + _DENSE_COLUMNS_AT_ONCE]].toarray()
        products += block @ block.T
    return products


def _is_dense(features: sparse.csr_array) -> BoolArray:
    rows, columns = features.shape
    return np.asarray(np.bincount(features.indices, minlength=columns) > rows * _DENSE_SHARE)


@kernel
def _add_lower_products(
    firsts: IntArray, rows: IntArray, values: FloatArray, chosen: BoolArray, products: FloatArray
) -> None:
    for column in range(len(chosen)):
        if chosen[column]:
            for a in range(firsts[column], firsts[column + 1]):
                row, value = products[rows[a]], values[a]
                for b in range(firsts[column], a + 1):
                    row[rows[b]] += value * values[b]


def solve_dual(
    products: FloatArray, targets: FloatArray, weights: FloatArray, groups: IntArray, penalty: float
) -> tuple[FloatArray, FloatArray]:
    """The dual coefficients α, and each row's prediction by the model fitted without its group.

    With A = (XXᵀ + 1 + λ/w)⁻¹ and α = AY, leaving out the rows g predicts Y_g − (A_gg)⁻¹α_g.
    """
    system = products.astype(np.float64) + 1
    system[np.diag_indices_from(system)] += penalty / weights
    factor = linalg.cholesky(system.T, overwrite_a=True, check_finite=False)
    alphas = linalg.cho_solve((factor, False), targets, check_finite=False)
    root, _ = linalg.lapack.dtrtri(factor, overwrite_c=True)
    root = np.ascontiguousarray(root)
    held_out = targets.astype(np.float64)
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    for size in np.unique(sizes):
        rows = order[sizes == size].reshape(-1, size)
        blocks = root[rows] @ root[rows].transpose(0, 2, 1)
        held_out[rows] -= np.linalg.solve(blocks, alphas[rows])
    return alphas, held_out


def solve_primal(
    features: sparse.csr_array,
    targets: FloatArray,
    weights: FloatArray,
    penalty: float,
    *,
    tolerance: float = 0.02,
    most_steps: int = 200,
) -> list[Linear]:
    """One model for each column of row weights, all found together by conjugate gradients.

    The iteration runs on the dual, scaled by √w, so that its vectors have one entry a row and a
    row of weight 0 drops out. Each step passes over the features twice, whatever the columns.
    """
    classes = targets.shape[1]
    scales = np.sqrt(weights, dtype=np.float32).repeat(classes, axis=1)
    is_dense = _is_dense(features)
    # By columns, products jump about in the rows' vectors, which unlike the columns' fit in cache.
    dense, rest = features[:, is_dense].toarray(), features[:, ~is_dense].tocsc()

    def apply(vectors: FloatArray) -> FloatArray:
        scaled = scales * vectors
        products = dense @ (dense.T @ scaled) + rest @ (rest.T @ scaled) + scaled.sum(axis=0)
        return scales * products + penalty * vectors

    residuals = scales * np.tile(targets.astype(np.float32), weights.shape[1])
    solution, directions = np.zeros_like(residuals), residuals.copy()
    norms = np.square(residuals).sum(axis=0)
    goal = norms * tolerance**2
    for _ in range(most_steps):
        if (norms <= goal).all():
            break
        images = apply(directions)
        steps = norms / np.maximum((directions * images).sum(axis=0), 1e-30)
        solution += steps * directions
        residuals -= steps * images
        norms, previous = np.square(residuals).sum(axis=0), norms
        directions = residuals + norms / np.maximum(previous, 1e-30) * directions
    parts = (np.hsplit(each, weights.shape[1]) for each in from_dual(features, scales * solution))
    return list(map(Linear, *parts))


def from_dual(features: sparse.csr_array, alphas: FloatArray) -> Linear:
    return Linear(features.T @ alphas.astype(np.float32), alphas.sum(axis=0, dtype=np.float64))
