"""The solvers behind `ottools.sinkhorn`, `ottools.exact` and `ottools.nn`. Lesson 14 explains them.

`exact`, `swaps` and `barycenter` stand by themselves. Start with `entropic`, which goes through the rest:

    reduction, feasibility   take out what cannot change the plan, and refuse what has none
    unbalanced, soft_dual    what unequal totals add to these
    unstored                 what clouds and grids add
    stages                   lowers λ in stages that look ahead
    ascent                   climbs within a stage, by Anderson's steps and then Newton's
    dual                     the hill that is climbed: its height, its slopes and its curvature
    geometry, clouds, grid   the kernel, with the prices absorbed: stored, in blocks, or as a blur

They take NumPy arrays or tensors alike: `xp` is numpy or torch. Leading axes hold a batch of problems, which
take their steps together. From `stages` down, whatever belongs to the sources is a column, (..., n, 1), and
whatever belongs to the targets is a row, (..., 1, m).
"""
