"""Logistic weights on the symptoms, fitted by `python -m benchmarks.default_training`."""

import numpy as np

# Columns: any noise; then scattered, one-way, confused, near-boundary.
COEFFICIENTS = np.array(
    [
        [-4.16, 4.22, 3.88, -2.54, -5.28],  # intercept
        [-0.06, -0.06, -0.44, 0.15, 0.35],  # plateau
        [-0.13, -0.03, 0.03, 0.14, -0.14],  # scattered_evidence
        [0.41, 0.49, -0.50, 0.61, -0.61],  # implausible_labels
        [0.02, -0.04, 0.02, 0.12, -0.10],  # one_way_evidence
        [0.01, -0.12, 0.31, 0.02, -0.21],  # confused_evidence
        [-0.02, -0.01, 0.19, -0.06, -0.11],  # scattered_deficit
        [0.01, 0.25, -0.19, 0.10, -0.16],  # one_way_deficit
        [0.02, -0.07, 0.19, -0.05, -0.08],  # confused_deficit
        [0.53, -0.13, 0.15, 0.07, -0.10],  # skilled_plateau
        [-0.05, -0.41, -0.18, 0.43, 0.17],  # purest_class
        [0.58, -0.31, 0.07, 0.16, 0.08],  # anchor_errors
        [1.82, -0.08, -0.96, 0.82, 0.25],  # persistence
        [3.15, -1.36, 0.91, -0.07, 0.53],  # noise_share
        [0.17, -0.54, -0.04, 0.11, 0.46],  # scattered_share
        [-1.52, 1.68, -3.71, 3.45, -1.45],  # excess_rate
        [0.06, 0.41, 0.45, -0.15, -0.71],  # overlap
        [0.70, -0.32, -0.17, 0.05, 0.44],  # skill
        [0.54, 0.30, -0.41, -0.08, 0.19],  # skilled_noise_share
        [-0.23, -0.42, 0.01, -0.02, 0.44],  # accuracy_gain
        [-0.11, -0.06, -1.45, 0.02, 1.50],  # symmetry
        [-1.46, 3.72, 1.13, -3.11, -1.75],  # near_misses
        [-0.33, 0.84, 0.61, 0.38, -1.84],  # coarseness
        [0.65, -0.64, -0.28, 0.19, 0.73],  # rows
        [-0.53, -0.41, -0.85, 0.04, 1.22],  # classes
        [-0.09, -0.12, 0.24, 0.28, -0.42],  # binary
    ]
)
