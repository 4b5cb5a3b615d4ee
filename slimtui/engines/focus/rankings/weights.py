"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "alarm": (1.26, 1.37, -0.35),
    "comparison": (0.5, 0.52, 0.84),
    "exit": (0.25, 0.18, 1.11),
    "failing command": (3.93, 0.76, -0.0),
    "failure": (0.69, 1.24, 1.65),
    "failure of that command": (0.17, 0.75, 1.24),
    "first failure of that command": (0.1, 0.45, 0.17),
    "first report of that command": (2.27, 1.17, 1.44),
    "job": (5.1, 0.0, 0.0),
    "location": (1.25, 2.01, -0.43),
    "one of few failures": (0.25, 0.26, 0.8),
    "red": (0.38, 0.09, 0.23),
    "test": (-0.35, 0.03, -0.52),
    "totals": (0.28, -0.45, -0.23),
    "trace": (1.68, 0.55, 1.14),
    "trouble": (0.73, 0.07, -0.21),
    "warning": (-0.68, -0.48, -0.21),
    "working": (-1.34, -0.08, -0.1),
}
MEASURES = {
    "base": -1.23,
    "before the first step": -3.11,
    "first failed step": 1.57,
    "before a step": -2.02,
    "later failed step": -0.3,
    "after the last step": -1.9,
    "distance from the step's end": -0.44,
    "length": -1.38,
    "common form": -0.4,
    "indented": 1.54,
    "blank": -0.33,
    "said again later": -1.67,
}
