"""From a written direction, such as "very slow, -6dB", to the delivery that it asks for."""

from takesmith.engine.directions.delivery import LIMITS, PLAIN, STRESS, Delivery
from takesmith.engine.directions.parser import Direction, added, interpret

__all__ = ["LIMITS", "PLAIN", "STRESS", "Delivery", "Direction", "added", "interpret"]
