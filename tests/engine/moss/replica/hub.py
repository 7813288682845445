"""Small random models, saved in the layouts of their published repositories."""

import json
import shutil
import tempfile
from pathlib import Path

import torch
from huggingface_hub.utils import filter_repo_objects
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from takesmith.engine.scoring import repos
from takesmith.engine.scoring.voiceclap.scorer import HEADS
from tests.engine.moss.replica import clap, codec, network

STAGES = ("HVS-Small-2026-10-12", "S3")
CODE = {
    "moss_small.py": """
from types import SimpleNamespace

def load_qwen_backbone(model, log=print):
    raise OSError("this would download Qwen3")

def export_classes():
    return None, None, lambda tokenizer, codec, model_config: SimpleNamespace(tokenizer=tokenizer)
""",
    "large_talker.py": """
import moss_small
from tests.engine.moss.replica.network import Network, NetworkConfig

def build_fresh(schema, log):
    assert moss_small.SFT3.endswith("sft3") and moss_small.QWEN.endswith("qwen3")
    model = Network(NetworkConfig())
    moss_small.load_qwen_backbone(model, log=log)
    return model, model.config
""",
    "packing.py": """
import torch

class ScorePacker:
    def __init__(self, processor, config, schema):
        self.tokenizer, self.pad = processor.tokenizer, config.audio_pad_token_id

    def pack_mode(self, record, scores, mode, reference, generation):
        return self.tokenizer.encode("{prompt} {frames} {lang} {text} ".format(**record) + mode)

    def collate(self, rows):
        ids = torch.nn.functional.pad(torch.tensor(rows)[..., None], (0, 12, 0, 3), value=self.pad)
        return {"input_ids": ids, "attention_mask": torch.arange(ids.shape[1])[None] < len(rows[0])}
""",
}


def download(root, name, revision, allow_patterns, **options):
    """Stands in for `snapshot_download`: a copy of the files asked for, from a folder in root."""
    if not (root / name).exists():
        raise OSError("403 Forbidden")
    snapshot = Path(tempfile.mkdtemp(dir=root), revision)
    files = [str(p.relative_to(root / name)) for p in (root / name).rglob("*") if p.is_file()]
    for file in filter_repo_objects(files, allow_patterns=allow_patterns):
        (snapshot / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name / file, snapshot / file)
    return snapshot


def tokenizer():
    """One token for each byte, and one that only a template may use."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    bytewise = Tokenizer(models.BPE({letter: i for i, letter in enumerate(letters)}, []))
    bytewise.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return PreTrainedTokenizerFast(tokenizer_object=bytewise, pad_token="<|im_end|>")


def save_with_code(model, folder):
    model_class, config_class = type(model).__name__, type(model.config).__name__
    model.config.auto_map = {"AutoConfig": f"own.{config_class}", "AutoModel": f"own.{model_class}"}
    model.save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    code = f"from {type(model).__module__} import {model_class}, {config_class}\n"
    (folder / "own.py").write_text(code)


def save_humaneness(folder: Path):
    torch.manual_seed(0)
    weights = network.Network(network.NetworkConfig()).randomise(-8).state_dict()
    for stage in STAGES:
        (folder / "checkpoints" / stage).mkdir(parents=True)
        torch.save(weights, folder / "checkpoints" / stage / "model_bf16.pt")
    (folder / "code").mkdir()
    for name, code in CODE.items():
        (folder / "code" / name).write_text(code)
    tokenizer().save_pretrained(folder / "assets/sft3")
    (folder / "assets/score_schema.json").write_text(json.dumps({}))
    save_with_code(codec.Codec(codec.CodecConfig()).randomise(), folder / "codec")


def save_moss(folder: Path):
    torch.manual_seed(1)
    save_with_code(network.Network(network.NetworkConfig()).randomise(-8), folder)
    save_with_code(codec.Codec(codec.CodecConfig()).randomise(), folder / "codec")


def save_voiceclap(root: Path):
    """Each repository becomes the folder of its name."""
    torch.manual_seed(2)
    save_with_code(clap.Clap(clap.ClapConfig()), root / repos.VOICECLAP.name)
    for repo, file, top in HEADS.values():
        (root / repo.name).mkdir(parents=True)
        torch.save(clap.head_checkpoint(clap.TINY["width"], top), root / repo.name / file)
