# Benchmarks. None is a test: each prints figures for a person to read.
add_areas()
