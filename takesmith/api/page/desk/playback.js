// Playing one take, or playing through the script.

import { $ } from "../../widgets/dom.js";
import { lightWord } from "../../widgets/marked.js";
import { Player } from "../../widgets/player.js";
import { complain, mention, say } from "../notices.js";
import { isPlayable } from "./panel.js";

const LINES_AHEAD = 2; // fetched while a line plays, so that the next one starts at once
const REACTION_S = 1.5; // for so long after a line has ended, a key is still meant for it

export class Playback {
  #players; // the one in use, and one that has the next line loaded
  #turn = 0; // rises with each request, so that audio that arrives late is not played
  #sounding = null; // the take whose audio is in the player
  #ended = null; // the line before, if playing through has left it
  asked = null; // the take that was played last, or is about to be
  isPlayingThrough = false;

  constructor(desk) {
    this.desk = desk;
    this.#players = [...document.querySelectorAll("#desk audio")].map((audio) => {
      audio.onended = () => this.isPlayingThrough && this.#advance().catch(complain);
      audio.onplay = audio.onpause = () => this.#showState();
      audio.onerror = () => audio === this.#audio && this.stop("The browser cannot play this take. Is there a sound device?");
      return new Player(audio, (seconds) => this.#showTime(seconds));
    });
    $("#speed").onchange = () => {
      for (const { audio } of this.#players) audio.playbackRate = audio.defaultPlaybackRate = Number($("#speed").value);
    };
  }

  get #audio() {
    return this.#players[0].audio;
  }

  get isPlaying() {
    return this.isPlayingThrough || !this.#audio.paused;
  }

  /** The line that has just ended, with its take, while too little of the next has been heard to judge it. */
  get justEnded() {
    const { panel: { take }, hasLine, script: { ids, list } } = this.desk;
    if (!this.isPlayingThrough || !this.#ended || ids[list.selected - 1] !== this.#ended.detail.line.id) return null;
    const { currentTime, playbackRate } = this.#audio;
    const heard = hasLine && this.#sounding === take.take ? currentTime : 0;
    return heard < Math.min(REACTION_S * playbackRate, take.audio_s / 2 || Infinity) ? this.#ended : null;
  }

  /** Go to the next speed in the menu, or the one before. */
  changeSpeed(step) {
    const menu = $("#speed");
    menu.selectedIndex = Math.max(0, Math.min(menu.selectedIndex + step, menu.length - 1));
    menu.onchange();
  }

  /** Put this take of the line in hand, and play it or a stretch of it. */
  async play(take, stretch) {
    this.stop();
    this.desk.panel.hold(take);
    if (!stretch) this.desk.panel.scrollToTake();
    if (isPlayable(take)) await this.#start(take, stretch);
    else say("This take has no audio.");
  }

  async toggle() {
    if (this.isPlaying) return this.stop();
    this.isPlayingThrough = true;
    this.#players[1].audio.load(); // Safari lets a player start by itself only after a tap has reached it
    const isPaused = this.#sounding === this.desk.panel.take?.take && !this.#audio.ended;
    return this.carryOn({ from: isPaused ? this.#audio.currentTime : 0 });
  }

  /** Play through from the line in hand. */
  async carryOn(stretch) {
    const { take, detail } = this.desk.panel;
    this.#showState();
    if (take && !isPlayable(take) && !["waiting", "running"].includes(take.state)) return this.#advance();
    if (!isPlayable(take)) return this.stop(detail ? `Line ${detail.line.id} has not been rendered yet.` : "");
    this.desk.panel.scrollToTake();
    await this.#start(take, stretch);
    return this.#fetchAhead();
  }

  stop(message) {
    [this.isPlayingThrough, this.#ended] = [false, null];
    this.silence();
    if (message) mention(message);
  }

  silence() {
    this.#turn++;
    this.#audio.pause();
    this.#showState();
  }

  async #start(take, stretch) {
    const turn = ++this.#turn;
    this.asked = take.take;
    const source = await this.desk.store.sound(take.take).catch((error) => {
      this.stop();
      throw error;
    });
    if (turn !== this.#turn) return;
    this.#sounding = take.take;
    if (this.#players[1].audio.src === source) this.#players.reverse()[1].audio.pause();
    this.#players[0].play(source, stretch);
  }

  async #advance() {
    const { script: { ids, list }, panel: { detail, take } } = this.desk;
    this.#ended = { detail, take };
    if (list.selected + 1 < ids.length) await this.desk.select(list.selected + 1);
    else this.stop("That was the last line.");
  }

  /** A failure here is met again, and shown, when the line's turn comes. */
  async #fetchAhead() {
    const { script: { ids, list }, store } = this.desk;
    const following = ids.slice(list.selected + 1, list.selected + 1 + LINES_AHEAD);
    await Promise.allSettled(following.map(async (id, index) => {
      const { line } = await store.detail(id);
      const source = line.take && await store.sound(line.take);
      if (source && index === 0) this.#players[1].audio.src = source;
    }));
  }

  #showState() {
    $("#play").textContent = this.isPlaying ? "■ Pause" : "▶ Play";
  }

  #showTime(seconds) {
    const { panel, script: { list } } = this.desk;
    const time = this.#sounding === panel.take?.take ? seconds : null;
    panel.showTime(time);
    if (list.row(list.selected)) lightWord(list.row(list.selected), panel.take?.words ?? [], time);
  }
}
