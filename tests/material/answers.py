"""Parts of the answers in RIGHT and WRONG that several lessons share."""

SCALING = """P = np.exp(-C / reg)
while {}:
    P = P * (r / P.sum(1))[:, None]
    P = P * (c / P.sum(0))
P"""
IN_LOGS = """f, g = 0 * r, 0 * c
{}:
    f = reg * (np.log(r) - logsumexp((g[None, :] - C) / reg, axis=1))
    g = reg * (np.log(c) - logsumexp((f[:, None] - C) / reg, axis=0))
np.exp((f[:, None] + g - C) / reg)"""
