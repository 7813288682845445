"""Build the published models with their own code, from a pinned revision or the user's folder."""

import importlib
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer
from transformers.initialization import no_init_weights

from takesmith.engine.audio.clips import MAX_S
from takesmith.engine.models.moss.model import MossModel
from takesmith.engine.models.moss.packing import Packer, pack, pack_for_s3
from takesmith.engine.models.moss.spec import (
    CODEC,
    HUMANENESS,
    MOSS,
    S3_REFERENCE_S,
    SHA256,
    HumanenessOptions,
)
from takesmith.engine.models.moss.verify import verify
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.checkpoints import build_from_folder, loading, read_checkpoint
from takesmith.engine.runtime.preflight import own_codec
from takesmith.engine.settings import Settings

FILES = ("*.json", "*.py", "*.safetensors", "*.txt")
GPU_BATCH_LINES = 4


def load_humaneness(settings: Settings, runtime: Runtime) -> MossModel:
    stage = HumanenessOptions.model_validate(settings.options).checkpoint
    weights = f"checkpoints/{stage}/model_bf16.pt"
    with loading(settings.model_dir or HUMANENESS.name):
        root = HUMANENESS.fetch("code/*.py", "assets/*", weights, folder=settings.model_dir)
        # The user's folder may hold their own fine-tuning, for which no hash is published.
        state = read_checkpoint(root / weights, None if settings.model_dir else SHA256[stage])
        schema = json.loads((root / "assets/score_schema.json").read_bytes())
        small, talker = _import_code(root)
        with no_init_weights():
            published, config = talker.build_fresh(schema, log=lambda message: None)
        published.load_state_dict(state)
        published.tie_weights()

        tokenizer, codec = _tokenizer(root / "assets/sft3"), _codec(settings, runtime)
        packer = partial(pack, tokenizer, config)
        if stage.startswith("S3"):
            processor = small.export_classes()[2](tokenizer, codec, model_config=config)
            score_packer = importlib.import_module("packing").ScorePacker(processor, config, schema)
            packer = partial(pack_for_s3, score_packer)
        reference_s = S3_REFERENCE_S if stage == "S3" else MAX_S
        return assemble(published, codec, packer, settings, runtime.device, reference_s)


def load_moss(settings: Settings, runtime: Runtime) -> MossModel:
    with loading(settings.model_dir or MOSS.name):
        root = MOSS.fetch(*FILES, folder=settings.model_dir)
        published = build_from_folder(root, attn_implementation="sdpa", dtype="auto")
        packer = partial(pack, _tokenizer(root), published.config)
        return assemble(published, _codec(settings, runtime), packer, settings, runtime.device)


def assemble(
    published: Any,
    codec: Any,
    packer: Packer,
    settings: Settings,
    device: str,
    reference_s: float = MAX_S,
) -> MossModel:
    """Move the parts to the device, and check the result on the graphs that will serve."""
    on_gpu = device.startswith("cuda")
    published.to(device, torch.bfloat16 if on_gpu else torch.float32).eval()
    for module in published.modules():
        if hasattr(module, "attn_implementation"):  # the configs ask for the flash-attn package
            module.attn_implementation = "sdpa"
    batch_lines = GPU_BATCH_LINES if on_gpu else 1
    model = MossModel(published, codec.to(device), packer, batch_lines, reference_s)
    verify(model, settings)
    return model


def _import_code(root: Path) -> tuple[Any, Any]:
    """Humaneness Voice ships plain modules, which import each other by name."""
    sys.path.insert(0, str(root / "code"))
    for name in ("moss_small", "large_talker", "packing"):
        sys.modules.pop(name, None)  # they may be another folder's
    small: Any = importlib.import_module("moss_small")
    small.SFT3, small.QWEN = str(root / "assets/sft3"), str(root / "assets/qwen3")
    small.load_qwen_backbone = lambda model, log=None: None  # the checkpoint holds the backbone
    return small, importlib.import_module("large_talker")


def _tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _codec(settings: Settings, runtime: Runtime) -> Any:
    folder = CODEC.fetch(*FILES, folder=own_codec(settings))
    precision = "bf16" if runtime.device.startswith("cuda") else "fp32"
    codec = build_from_folder(folder, codec_weight_dtype=precision)
    codec.set_compute_dtype(precision)
    codec.set_attention_implementation("sdpa")
    return codec
