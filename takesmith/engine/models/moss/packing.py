"""From a prompt to the rows of ids that the backbone reads: a text id, then a code per channel."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from takesmith.engine.models.moss.prompt import LANGUAGES, Prompt

Packer = Callable[[Prompt, Tensor | None], Tensor]


def pack(tokenizer: Any, config: Any, prompt: Prompt, reference: Tensor | None) -> Tensor:
    """MOSS's user turn. Each string is tokenised alone, as it was in training."""

    def rows(*pieces: str | int) -> Tensor:
        ids: list[int] = []
        for piece in pieces:
            if isinstance(piece, str):
                ids += tokenizer.encode(piece, add_special_tokens=False)
            else:
                ids.append(piece)
        return pad(torch.tensor(ids)[:, None], (0, config.n_vq), value=config.audio_pad_token_id)

    voice = [rows("None")]
    if reference is not None:
        frames = pad(reference, (1, 0), value=config.audio_user_slot_token_id)
        voice = [rows(config.audio_start_token_id), frames, rows(config.audio_end_token_id)]
    fields = (
        f"\n- Instruction:\n{prompt.instruction}\n- Tokens:\n{prompt.frames}\n- Quality:\nNone"
        "\n- Sound Event:\nNone\n- Ambient Sound:\nNone"
        f"\n- Language:\n{LANGUAGES[prompt.language]}\n- Text:\n"
    )
    return torch.cat(
        [
            rows(config.im_start_token_id, "user\n", "<user_inst>\n- Reference(s):\n"),
            *voice,
            rows(fields, prompt.text, "\n</user_inst>", config.im_end_token_id, "\n"),
            rows(config.im_start_token_id, "assistant\n", config.audio_start_token_id),
        ]
    )


def pack_for_s3(score_packer: Any, prompt: Prompt, reference: Tensor | None) -> Tensor:
    """The S3 checkpoints were trained on another layout, which only their own packer defines."""
    record = {
        "prompt": prompt.instruction,
        "text": prompt.text,
        "frames": prompt.frames,
        "lang": prompt.language,
    }
    mode = "instruction" if reference is None else "reference"
    row = score_packer.pack_mode(record, [], mode, reference, generation=True)
    batch = score_packer.collate([row])
    return batch["input_ids"][0][batch["attention_mask"][0].bool()]
