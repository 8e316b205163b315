"""The simulated coverage of calibration's intervals, as docs/calibration.md gives it."""

import sys

from support.ratings import STATISTICS, alarm_rate, coefficient_coverage, corrected_coverage
from support.weighted_runs import weighted_coverage

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000

print("cases, cases an item, levels, noise:", *STATISTICS)
for design in [(20, 1, 5, 1.0), (30, 1, 5, 0.5), (20, 1, 5, 0.1), (30, 1, 2, 0.5), (30, 3, 5, 0.7)]:
    shares = (coefficient_coverage(name, *design, TRIALS) for name in STATISTICS)
    print(design, *(f"{share:.1%}" for share in shares))

print("labels, cases an item, true rate, false passes, false fails: coverage, width, alone")
for labels, per_item in [(20, 1), (30, 1), (100, 1), (300, 1), (90, 3)]:
    for judge in [(0.7, 0.3, 0.05), (0.5, 0.1, 0.1), (0.85, 0.5, 0.1), (0.6, 0.5, 0.5)]:
        figures = corrected_coverage(labels, per_item, *judge, 2 * TRIALS)
        print(labels, per_item, judge, *(f"{figure:.1%}" for figure in figures))

print("labels of a weighted run: coverage")
for labels in (20, 30, 100, 300):
    print(labels, f"{weighted_coverage(labels, 2 * TRIALS):.1%}")

print("the baseline gate on 25 cases, by the noise of the new judge (the old has 0.3): alarms")
for noise in (0.3, 0.6, 1.2, 100):
    print(noise, f"{alarm_rate(noise, TRIALS // 2):.1%}")
