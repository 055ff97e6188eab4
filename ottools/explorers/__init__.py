"""Pictures with controls. Those that take a `Problem` take yours too.

The limit is 12 sources and 12 targets, or 6 and 6 where each place or route has a slider of its own.
"""

from ottools.explorers.base import Explorer
from ottools.explorers.shipping import ShipByHand

__all__ = ["Explorer", "ShipByHand"]
