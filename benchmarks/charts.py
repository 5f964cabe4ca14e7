"""Draws the tables that the benchmarks have kept."""

import json

from matplotlib.figure import Figure

from harness import HERE, OUTPUT

# The column to draw, and what its bars mean.
CHARTS = {
    "copies": ("x best peer", "deep_copy across layouts: times faster than the best peer"),
    "kernels": ("x best peer", "Kernels: times faster than careful ahead-of-time Kokkos"),
}


def draw() -> None:
    for name, (column, title) in CHARTS.items():
        for path in OUTPUT.glob(f"{name}-*.json"):
            table = json.loads(path.read_text())
            rows, at = table["rows"][::-1], table["columns"].index(column)
            figure = Figure(figsize=(7.5, 0.9 + 0.2 * len(rows)), layout="constrained")
            axes = figure.subplots()
            colours = ["C1" if row[0].startswith("geometric") else "C0" for row in rows]
            bars = axes.barh([row[0] for row in rows], [row[at] for row in rows], color=colours)
            axes.bar_label(bars, fmt=" %.2f", fontsize=8)
            axes.axvline(1, color="black", linewidth=0.8)
            axes.tick_params(labelsize=8)
            axes.margins(x=0.1, y=0.01)
            figure.suptitle(f"{title} ({path.stem[-3:].upper()})", fontsize=10)
            figure.savefig(HERE.parent / f"docs/charts/{path.stem}.png", dpi=90)


if __name__ == "__main__":
    draw()
