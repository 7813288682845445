"""The search methods: what each one keeps, and what it needs of a model."""

from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Literal

MethodName = Literal[
    "single",
    "best-of-n",
    "winner",
    "top2",
    "lookahead",
    "repair",
    "retry",
    "save-beam",
    "trad-bs",
    "greedy",
]


class Ability(Flag):
    """What a model can do. Each of the first three is a class in `models/protocol.py`."""

    SAY = auto()  # say a whole take
    REDRAW = auto()  # draw a stretch of a take again
    FORK = auto()  # advance several rows by a chunk, and fork them
    DECODE_TOKENS = auto()  # run the token decoders in `engine/decoding`


class Keep(Enum):
    """Which candidates survive a step."""

    BEST = auto()
    SIBLINGS = auto()  # the best among the children of the best candidate's parent
    FIRST_CORRECT = auto()  # candidates are made one at a time, until one has the right words


@dataclass(frozen=True)
class Method:
    name: MethodName
    needs: Ability  # any one of these is enough
    keep: Keep = Keep.BEST
    beam: int = 1  # how many candidates survive a step, unless the settings say
    chooses: bool = True  # whether there is more than one candidate
    chunked: bool = False  # whether chunks of `chunk_ms` shape the take or its trace
    repairs: bool = False  # whether it replaces only the faulty part of a take

    @property
    def words_only(self) -> bool:
        """Whether it chooses by the recogniser alone, and not by style."""
        return self.keep is Keep.FIRST_CORRECT

    @property
    def deterministic(self) -> bool:
        """Whether it gives the same take whatever the seed, as the token decoders do."""
        return self.needs is Ability.DECODE_TOKENS

    @property
    def unused(self) -> frozenset[str]:
        """The settings that change nothing about its audio."""
        steps = self.chooses and self.chunked
        used = {"n": self.chooses, "beam": steps, "chunk_ms": steps}
        return frozenset(name for name in used if not used[name])


# A row that is advanced to its end is a whole take too.
_WHOLE_TAKES = Ability.SAY | Ability.FORK

SINGLE = Method("single", _WHOLE_TAKES, chooses=False, chunked=True)
BEST_OF_N = Method("best-of-n", _WHOLE_TAKES)
RETRY = Method("retry", _WHOLE_TAKES, Keep.FIRST_CORRECT)
# Other models that only fork may say a sentence again in another voice, or at the line's length.
REPAIR = Method(
    "repair", Ability.SAY | Ability.REDRAW | Ability.DECODE_TOKENS, Keep.FIRST_CORRECT, repairs=True
)
WINNER = Method("winner", Ability.FORK, chunked=True)
TOP2 = Method("top2", Ability.FORK, beam=2, chunked=True)
LOOKAHEAD = Method("lookahead", Ability.FORK, Keep.SIBLINGS, beam=2, chunked=True)
SAVE_BEAM = Method("save-beam", Ability.DECODE_TOKENS, chooses=False, chunked=True)
TRAD_BS = Method("trad-bs", Ability.DECODE_TOKENS, chooses=False, chunked=True)
GREEDY = Method("greedy", Ability.DECODE_TOKENS, chooses=False, chunked=True)

METHODS: dict[MethodName, Method] = {
    method.name: method
    for method in (
        *(SINGLE, BEST_OF_N, WINNER, TOP2, LOOKAHEAD, REPAIR, RETRY),
        *(SAVE_BEAM, TRAD_BS, GREEDY),
    )
}


def unused_settings(name: MethodName | None) -> frozenset[str]:
    """The settings that the method ignores, or none if the method is left to the model."""
    return METHODS[name].unused if name in METHODS else frozenset()
