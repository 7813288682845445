"""Finding FFmpeg and running it, for AAC and for videos."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from takesmith import extras
from takesmith.errors import TakesmithError


def find_ffmpeg(needed_by: str = "M4B or video") -> str:
    if installed := shutil.which("ffmpeg"):
        return installed
    extras.require(["imageio_ffmpeg"], needed_by, "Or install FFmpeg itself, on the PATH.")
    import imageio_ffmpeg

    return str(imageio_ffmpeg.get_ffmpeg_exe())


@contextmanager
def running_ffmpeg(*options: str, **streams: Any) -> Iterator[Any]:
    """Run FFmpeg until its input ends. If it fails or is killed, raise the reason."""
    command = [find_ffmpeg(), "-v", "error", "-xerror", *options]
    with tempfile.TemporaryFile() as errors:
        ffmpeg = subprocess.Popen(command, stderr=errors, **streams)
        try:
            with suppress(BrokenPipeError):  # its cause is raised below
                yield ffmpeg
            ffmpeg.communicate()
        finally:
            ffmpeg.kill()  # it is still running only after an error or Ctrl-C
            ffmpeg.wait()
        if ffmpeg.returncode < 0:
            raise TakesmithError(f"FFmpeg was stopped: {signal.strsignal(-ffmpeg.returncode)}")
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 1000))
        reason = errors.read().decode(errors="replace").strip()
        # Told to go on after errors, FFmpeg 5 succeeds even if it could not finish the file.
        if ffmpeg.returncode or "Error writing trailer" in reason:
            raise TakesmithError(f"FFmpeg failed with status {ffmpeg.returncode}. {reason}")
