"""How many lines ship wrong from a server that corrupts a fifth of its takes, and at what cost.

    python -m benchmarks.faulty_server LINES.txt [--voice NAME] [--passes 4]

The server speaks with the stock Piper package, and drops, repeats or garbles one word of a take.
Its own record is the judge: a line is wrong if the audio that ships is a reply that it corrupted.
"""

import argparse
import io
import os
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from piper_tts import PiperVoice

from takesmith.engine.audio import to_pcm
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.piper.spec import DEFAULT_VOICE, fetch_voice
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.take import Take
from takesmith.environment import Environment
from tests.speech_server import SpeechServer, wav

FAULT_RATE = 0.2


def what_was_said(take: Take, text: str, server: SpeechServer) -> str:
    """Find the reply that became this take, by its samples."""
    for asked, said, file in server.takes:
        if asked == text:
            pcm = to_pcm(soundfile.read(io.BytesIO(file), dtype="float32")[0])
            if len(pcm) == len(take.pcm) and np.allclose(pcm, take.pcm, atol=2):
                return said
    raise AssertionError(f"no reply matches the take of {text!r}")


def run(renderer: Renderer, server: SpeechServer, texts: list[str], settings: Settings) -> Counter:
    counts, batch, before = Counter(), renderer.batch_lines(settings), len(server.requests)
    for start in range(0, len(texts), batch):
        orders = [resolve(Line(id="-", text=text), settings) for text in texts[start:][:batch]]
        for index, take in renderer.render_many(orders):
            assert isinstance(take, Take), take
            text = orders[index].speech.spoken
            said = what_was_said(take, text, server)
            counts["right" if said == text else "wrong", " ".join(take.flags) or "unflagged"] += 1
            if said != text:
                print(f'Shipped "{said}", heard as "{take.scores.hypothesis}"', flush=True)
    counts["requests"] = len(server.requests) - before
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--voice", default=DEFAULT_VOICE)
    parser.add_argument("--passes", type=int, default=4, help="over the lines, with fresh faults")
    parser.add_argument("--methods", nargs="+", default=["single", "retry"])
    args = parser.parse_args()
    texts = args.lines.read_text().splitlines()
    voice = PiperVoice.load(fetch_voice(Settings(voice=args.voice)))
    rate = voice.config.sample_rate

    def speak(text: str) -> bytes:
        return wav(
            np.concatenate([part.audio_float_array for part in voice.synthesize(text)]), rate
        )

    with SpeechServer(speak, FAULT_RATE).running() as server:
        os.environ |= {"TAKESMITH_SERVER_URL": server.url, "TAKESMITH_SERVER_KEY": ""}
        renderer = Renderer(Runtime(Environment.read().home / "cache"))
        for method in args.methods:
            settings = Settings(model="server", method=method, options={"sample_rate": rate})
            counts = run(renderer, server, texts * args.passes, settings)
            lines = len(texts) * args.passes
            print(f"{method}: {lines} lines, {counts.pop('requests') / lines:.2f} requests a line")
            for (verdict, flag), count in sorted(counts.items()):
                print(f"  {verdict}, {flag}: {count} ({count / lines:.1%})")


if __name__ == "__main__":
    main()
