"""A teacher, and the prompts that it would be given for some lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from transformers import AutoTokenizer

from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.teacher import Teacher, load_lm
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.checkpoints import loading


@dataclass(frozen=True)
class Lesson:
    teacher: Teacher
    prompts: Sequence[Sequence[int]]
    options: TokenOptions  # the decoding that the student is meant for


def text_lesson(name: str, texts: Sequence[str], options: TokenOptions, runtime: Runtime) -> Lesson:
    """Any causal LM. A chat model is asked each text; any other continues it."""
    if runtime.threads:
        torch.set_num_threads(runtime.threads)
    with loading(name):
        tokenizer, model = AutoTokenizer.from_pretrained(name), load_lm(name, runtime.device)
        ends = model.generation_config.eos_token_id
        teacher = Teacher(model, name, [ends] if isinstance(ends, int) else ends)
    if not tokenizer.chat_template:
        return Lesson(teacher, [tokenizer.encode(text) for text in texts], options)
    chats = [[{"role": "user", "content": text}] for text in texts]
    prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=False)
    return Lesson(teacher, prompts, options)
