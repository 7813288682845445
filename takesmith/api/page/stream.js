// Playing an MP3 response while it arrives.

import { sleep } from "./api.js";

const HEAD_START_S = 1.5; // buffered before playing, and again after running dry, against stutter
const MOST_AHEAD_S = 60; // a browser holds only minutes of audio, and drops only what was played
const PIECE_BYTES = 65_536;

const once = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

/** Resolves once all of it has arrived, and rejects if it breaks off. */
export async function playStream(audio, response, signal) {
  const Source = window.MediaSource ?? window.ManagedMediaSource;
  const play = () => audio.play().catch(() => {}); // where autoplay is barred, the controls still work
  URL.revokeObjectURL(audio.src);
  if (!Source?.isTypeSupported("audio/mpeg")) {
    audio.src = URL.createObjectURL(await response.blob());
    return void play();
  }
  const source = new Source();
  audio.src = URL.createObjectURL(source);
  await once(source, "sourceopen");
  const buffer = source.addSourceBuffer("audio/mpeg");
  const ahead = () => (buffer.buffered.length ? buffer.buffered.end(buffer.buffered.length - 1) - audio.currentTime : 0);
  let isHeld = true;
  audio.onwaiting = () => {
    if (source.readyState !== "open" || ahead() >= HEAD_START_S) return;
    isHeld = true;
    audio.pause();
  };
  const reader = response.body.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    for (let at = 0; at < read.value.length; at += PIECE_BYTES) {
      while (ahead() > MOST_AHEAD_S && !signal.aborted) await sleep(100);
      signal.throwIfAborted();
      buffer.appendBuffer(read.value.subarray(at, at + PIECE_BYTES));
      await once(buffer, "updateend");
      if (isHeld && ahead() >= HEAD_START_S) {
        isHeld = false;
        play();
      }
    }
  }
  source.endOfStream();
  if (isHeld) play();
}
