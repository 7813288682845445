import io

import pysubs2
import pytest

from takesmith.export.captions import CaptionWord
from takesmith.export.subtitles import Subtitles


@pytest.mark.parametrize(
    ("starts", "expected"),
    [
        ((1, 1.2, 1.5), [1000, 1200, 1500]),
        ((1, 1, 1.5), [1000, 1040, 1500]),
        ((1, 2, 2), [1000, 1920, 1960]),
    ],
)
def test_words_that_were_heard_at_one_time_each_get_a_cue_of_some_length(starts, expected):
    words = [CaptionWord("word ", start_s) for start_s in starts]
    Subtitles(file := io.StringIO(), "srt", word_times=True).add_sentences([words], 2)
    assert [cue.start for cue in pysubs2.SSAFile.from_string(file.getvalue())] == expected
