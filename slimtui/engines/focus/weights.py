"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "alarm": (0.99, 1.21, -0.24),
    "comparison": (0.51, 0.54, 0.73),
    "exit": (0.2, 0.17, 0.71),
    "failing command": (3.97, 0.86, -0.0),
    "failure": (0.89, 1.7, 1.75),
    "failure of that command": (0.22, 1.03, 1.37),
    "first failure of that command": (0.09, 0.34, 0.31),
    "first report of that command": (2.09, 1.24, 1.4),
    "job": (5.09, 0.0, 0.0),
    "location": (1.1, 1.79, 0.24),
    "one of few failures": (0.19, 0.26, 0.66),
    "red": (0.31, 0.02, 0.09),
    "test": (-0.33, -0.16, -0.26),
    "totals": (0.45, -0.23, -0.07),
    "trace": (2.13, 0.92, 1.24),
    "trouble": (0.54, 0.23, -0.12),
    "warning": (-0.51, -0.31, -0.13),
    "working": (-1.25, -0.05, -0.07),
}
MEASURES = {
    "base": -1.49,
    "before the first step": -3.03,
    "first failed step": 1.33,
    "before a step": -2.01,
    "later failed step": -0.39,
    "after the last step": -1.91,
    "distance from the step's end": -0.48,
    "length": -1.27,
    "common form": -0.38,
    "indented": 1.47,
    "blank": -0.25,
    "said again later": -1.44,
}
