"""The `sinkhorn-course` command: what looks after a learner's folder of lessons."""
