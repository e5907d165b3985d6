"""Logistic weights on the symptoms, fitted by `python -m benchmarks.default_training`."""

import numpy as np

# Columns: any noise; then scattered, one-way, confused, near-boundary.
COEFFICIENTS = np.array(
    [
        [-3.64, 3.43, 0.84, 0.19, -3.76],  # intercept
        [0.04, -0.22, -0.14, 0.12, 0.24],  # plateau
        [-0.11, 0.01, 0.10, -0.04, -0.08],  # scattered_evidence
        [0.20, -0.03, -0.49, 0.72, -0.19],  # implausible_labels
        [0.03, -0.11, 0.01, 0.13, -0.03],  # one_way_evidence
        [-0.19, -0.01, 0.06, 0.12, -0.17],  # confused_evidence
        [0.03, 0.09, 0.04, 0.12, -0.26],  # scattered_deficit
        [0.07, 0.18, 0.06, -0.22, -0.02],  # one_way_deficit
        [-0.00, 0.04, 0.06, 0.05, -0.15],  # confused_deficit
        [0.21, -0.02, -0.14, 0.20, -0.04],  # final_evidence
        [0.49, 0.20, -0.32, -0.18, 0.31],  # skilled_plateau
        [-0.20, -0.34, -0.03, -0.18, 0.57],  # purest_class
        [0.59, -0.07, 0.01, -0.22, 0.27],  # anchor_errors
        [1.63, -0.06, -0.04, -0.86, 0.93],  # persistence
        [3.47, -0.64, 0.57, 0.37, -0.36],  # noise_share
        [-0.19, -0.27, 0.38, -0.18, 0.07],  # scattered_share
        [-1.44, 0.69, -3.53, 1.47, 1.48],  # excess_rate
        [0.36, 0.38, 0.37, -0.38, -0.38],  # overlap
        [0.71, -0.30, -0.29, 0.09, 0.53],  # skill
        [0.30, 0.33, -0.10, 0.31, -0.60],  # skilled_noise_share
        [-0.27, -0.26, -0.07, -0.20, 0.54],  # accuracy_gain
        [-0.01, 0.48, 0.52, -3.68, 2.69],  # symmetry
        [-0.99, 3.18, 0.51, -2.88, -0.80],  # near_misses
        [0.24, -0.09, -0.23, -0.37, 0.68],  # breadth
        [-0.49, 0.92, 0.77, -1.07, -0.62],  # coarseness
        [0.53, -0.44, -0.23, 0.18, 0.49],  # rows
        [-0.76, -0.45, 0.59, -0.54, 0.40],  # classes
        [-0.29, -0.21, 0.27, 0.16, -0.22],  # binary
    ]
)
