"""Time `takesmith submit` on a CSV script: `submit LINES...`."""

import sys

from benchmarks.queueing.rig import run, sentences, services


def main(counts: list[int]) -> None:
    for count in counts:
        with services() as queues:
            for name, env in queues.items():
                script = env.home / "script.csv"
                rows = (f"line{n},slow,{text}\n" for n, text in enumerate(sentences(count)))
                script.write_text("id,direction,text\n" + "".join(rows))
                run(env, "db", "upgrade")
                cost = run(env, "submit", script)
                print(f"{name}, {count:,} lines: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]])
