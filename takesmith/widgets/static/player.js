// Playing a take, or a stretch of one, in an <audio> element.

const MARGIN_S = 0.15; // played on either side of a wrong word, since word times are rough

export class Player {
  #until = Infinity;

  /** While it plays, `onTime` is given the time at every frame. When it stops, it is given null. */
  constructor(audio, onTime) {
    this.audio = audio;
    let frame;
    const tick = () => {
      if (audio.currentTime >= this.#until) return audio.pause();
      onTime(audio.currentTime);
      frame = requestAnimationFrame(tick);
    };
    audio.addEventListener("playing", () => {
      cancelAnimationFrame(frame);
      tick();
    });
    // A tab in the background gets no frames.
    audio.addEventListener("timeupdate", () => audio.currentTime >= this.#until && audio.pause());
    audio.addEventListener("pause", () => {
      if (!audio.paused) return; // it has been started again since
      cancelAnimationFrame(frame);
      this.#until = Infinity;
      onTime(null);
    });
  }

  play(source, { from = 0, until = Infinity } = {}) {
    this.#until = until;
    if (this.audio.src !== source) this.audio.src = source;
    if (this.audio.currentTime !== from) this.audio.currentTime = from;
    this.audio.play().catch(() => {}); // interrupted by the next take, or autoplay is barred
  }
}

/** What to play of a wrong stretch: all of the take, if it was stored without word times. */
export function stretchOf({ start_s, end_s }) {
  return start_s === null ? {} : { from: Math.max(0, start_s - MARGIN_S), until: end_s + MARGIN_S };
}
