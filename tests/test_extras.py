import sys

import pytest

from takesmith.extras import MissingExtraError, require


@pytest.mark.parametrize(
    ("absent", "advice"),
    [
        (["torch"], 'needs the judges extra. To install it: pip install "takesmith[judges]"'),
        (["torch", "torchaudio"], 'pip install "takesmith[gpu]"'),
        (["a_plugins_library"], "needs a_plugins_library, which is not installed"),
    ],
)
def test_the_error_names_the_one_extra_that_provides_everything(monkeypatch, absent, advice):
    for module in absent:
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError) as error:
        require(["numpy", *absent], "The model x")
    assert str(error.value).startswith("The model x needs") and advice in str(error.value)
