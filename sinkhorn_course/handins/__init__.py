"""The parts of `sinkhorn-course progress`: finding a learner's lessons, running them, and the reports."""
