"""Questions asked of a model: series, ternary grids, nearest glasses and design."""
