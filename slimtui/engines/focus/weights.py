"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "alarm": (0.76, 0.92, -0.14),
    "comparison": (0.51, 0.72, 1.02),
    "end of a failed step": (-0.06, -0.05, 0.35),
    "exit": (-0.05, -0.04, 0.58),
    "failing command": (3.83, 0.86, -0.0),
    "failure": (0.65, 1.71, 1.71),
    "failure of that command": (-0.23, 0.96, 1.35),
    "first failure of that command": (0.12, 0.49, 0.6),
    "first report of that command": (2.28, 1.52, 1.57),
    "job": (5.06, 0.0, 0.0),
    "location": (1.09, 1.42, -0.03),
    "one of few failures": (0.11, 0.26, 1.02),
    "red": (0.18, -0.14, -0.06),
    "repeat": (-0.06, -0.03, -0.04),
    "test": (0.06, 0.22, -0.01),
    "totals": (0.58, -0.06, -0.07),
    "trace": (2.3, 1.28, 1.59),
    "trouble": (0.49, 0.17, -0.08),
    "warning": (-0.57, -0.39, -0.1),
    "working": (-1.23, -0.01, -0.02),
}
MEASURES = {
    "base": -0.71,
    "before the first step": -3.03,
    "first failed step": 1.2,
    "before a step": -2.01,
    "later failed step": -0.47,
    "after the last step": -1.88,
    "distance from the step's end": -0.43,
    "length": -1.67,
    "common form": -0.43,
    "indented": 1.2,
    "blank": -0.43,
    "said again later": -1.54,
}
