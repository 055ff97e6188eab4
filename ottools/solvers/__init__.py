"""The solvers behind `ottools.sinkhorn`, `ottools.exact` and `ottools.nn`."""
