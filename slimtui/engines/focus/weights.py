"""Written by tests/benchmarks/fit_focus.py, from logs that other people marked.

LogChunks (Brandt, Panichella and Beller, 2020; CC BY 4.0), LogDx-CI (Bowen Qin; CC BY 4.0) and
CiDiff (labri-progress/cidiff; Apache-2.0).
"""

# A mark's points for its own line, its pull on later lines and its pull on earlier ones.
MARKS = {
    "annotation": (0.2, 0.14, 0.3),
    "assertion failure": (-0.04, 0.6, 0.59),
    "cleanup": (-0.25, 0.01, -0.02),
    "command": (-0.04, 0.12, 0.05),
    "crash failure": (-0.1, 0.21, 0.1),
    "error failure": (-0.4, 0.1, -0.32),
    "exception failure": (-0.09, -0.13, -0.06),
    "exit failure": (0.05, -0.51, 0.87),
    "failed failure": (-0.03, 0.01, 0.02),
    "failing command": (4.13, 2.08, 0.14),
    "failure": (1.14, 2.61, 2.93),
    "failure of that command": (0.55, 0.99, 0.86),
    "first exit": (0.06, -0.24, -0.1),
    "first failure": (-0.08, 0.03, 0.14),
    "first failure of that command": (0.14, 0.64, 0.28),
    "job": (5.06, 0.0, 0.0),
    "last exit": (0.07, 0.14, -0.39),
    "location": (0.81, 1.0, 0.17),
    "one of few failures": (0.14, 0.14, 1.58),
    "red": (-0.19, -0.16, 0.83),
    "refusal failure": (0.09, 0.12, 0.2),
    "repeat": (-0.02, 0.0, 0.15),
    "summary failure": (-0.01, 0.07, 0.44),
    "test failure": (-0.35, 0.58, -0.07),
    "totals": (0.58, 0.0, -0.09),
    "trace": (2.65, 1.58, 1.65),
    "traceback failure": (-0.0, -0.03, 0.16),
    "trouble": (0.73, 0.8, -0.14),
    "warning": (-0.57, -0.54, -0.02),
}
MEASURES = {
    "base": -1.67,
    "distance from the end": -0.61,
    "length": -1.18,
    "common form": -0.21,
    "indented": 1.61,
    "said again later": -2.75,
}
