"""How the takes that `--takes K` asks for differ from one another.

A new seed alone often gives a reading that a listener cannot tell from the last. So each variant
also leans another way from what was directed.
"""

from takesmith.engine.directions.delivery import PLAIN, Delivery

# Any two are at least 12% apart in pace or 2 semitones apart in pitch.
VARIANTS = (
    PLAIN,
    Delivery(pace=1.12, pitch_st=2, range=1.25),
    Delivery(pace=0.88, pitch_st=-2, range=0.8),
    Delivery(pace=0.88, pitch_st=2, range=1.25),
    Delivery(pace=1.12, pitch_st=-2, range=0.8),
    Delivery(pace=0.78, range=1.4),
    Delivery(pace=1.26, range=0.7),
    Delivery(pitch_st=4),
)
MAX_TAKES = len(VARIANTS)
