// An <audio> element cannot send the token, so the page fetches the bytes and feeds them to it.

const Source = window.MediaSource ?? window.ManagedMediaSource;

const once = (target, name) =>
  new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

export function play(audio, media) {
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(media);
  audio.play().catch(() => {}); // where autoplay is barred, the controls still work
}

/** Play a response while it arrives. Rejects if it breaks off. */
export async function playStream(audio, response) {
  if (!Source?.isTypeSupported("audio/mpeg")) return play(audio, await response.blob());
  const source = new Source();
  play(audio, source);
  await once(source, "sourceopen");
  const buffer = source.addSourceBuffer("audio/mpeg");
  const reader = response.body.getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    buffer.appendBuffer(piece.value);
    await once(buffer, "updateend");
  }
  source.endOfStream();
}
