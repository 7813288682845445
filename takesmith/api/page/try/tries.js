// The lines that were tried, side by side. The browser lists them, and the server keeps each for a day.

import { $, element, facts } from "../../widgets/dom.js";
import { lightWord, markedText } from "../../widgets/marked.js";
import { Player, stretchOf } from "../../widgets/player.js";
import { drawTree } from "../../widgets/tree.js";
import { blob, call, get, persist, save } from "../api.js";
import { complain, handler, say } from "../notices.js";
import { audioOf, discard, firstRow, follow, waitingFor } from "../progress.js";
import { syncRows } from "../rows.js";
import { playStream } from "../stream.js";
import { differing, notesOn, scoresOf, settingsOf } from "../take.js";

const LONG_CHARS = 200; // a longer text scrolls in its card

const stored = () => JSON.parse(localStorage.tries ?? "[]");
const store = (tries) => { localStorage.tries = JSON.stringify(tries); };

export class Tries {
  // Newest first. Each has a `number`, its job's `id`, what was `asked`, and in the end a `take` or an `error`.
  #all = stored();
  #current;
  #listening = new AbortController();
  #player = new Player($("audio"), (seconds) => this.#light(seconds));
  #onEdit;

  constructor(onEdit) {
    this.#onEdit = onEdit;
    this.#show();
    for (const tried of this.#all) {
      const gone = (error) => (error.status === 404 ? this.#forget(tried) : complain(error));
      persist(() => get(`jobs/${tried.id}`)).then((job) => this.#follow(tried, job), gone);
    }
  }

  async add(asked, job) {
    const tried = { number: (stored()[0]?.number ?? 0) + 1, id: job.id, asked };
    store([tried, ...stored()]); // another tab may have added some too
    this.#all.unshift(tried);
    const signal = this.#select(tried);
    tried.card.scrollIntoView({ block: "nearest" });
    const streamed = job.unfinished && this.#stream(job, signal).then(() => true, () => false);
    await this.#follow(tried, job);
    if (signal.aborted) return;
    if (tried.error) {
      this.#select(null);
      return say(tried.error, "error");
    }
    say(`Try ${tried.number} is ready`);
    try {
      await this.#showDetail(tried, signal);
      if (!(await streamed)) await this.#play(tried, signal);
    } catch (error) {
      complain(error);
    }
  }

  async #follow(tried, job) {
    const onProgress = (now) => {
      tried.progress = waitingFor(now);
      if (tried === this.#current) say($("audio").hidden ? tried.progress : "Playing while it renders");
      this.#show();
    };
    try {
      await follow(job, onProgress);
      const { line, takes } = await persist(async () => get(`jobs/${job.id}/takes`, { line: (await firstRow(job.id, "line")).line }));
      Object.assign(tried, { text: line.text, take: takes.find(({ ships }) => ships) });
    } catch (error) {
      tried.error = error.message;
    }
    this.#show();
  }

  async #stream(job, signal) {
    const response = await call("GET", `jobs/${job.id}/stream`, undefined, { signal });
    $("audio").hidden = false;
    this.#current.card.scrollIntoView({ block: "nearest" }); // the bar has grown over it
    await playStream($("audio"), response, signal);
  }

  /** Stop what is playing. The signal tells when another try has been selected. */
  #select(tried) {
    this.#listening.abort();
    this.#light(null);
    $("audio").removeAttribute("src");
    $("audio").load();
    $("audio").hidden = true;
    $("#take").hidden ||= tried !== this.#current;
    this.#current = tried;
    this.#show();
    return (this.#listening = new AbortController()).signal;
  }

  #listen(tried, stretch) {
    const signal = this.#select(tried);
    say(`This is try ${tried.number}`);
    Promise.all([this.#play(tried, signal, stretch), this.#showDetail(tried, signal)]).catch(complain);
  }

  async #play(tried, signal, stretch) {
    tried.source ??= await persist(() => audioOf(tried.take.take));
    signal.throwIfAborted();
    $("audio").hidden = false;
    this.#player.play(tried.source, stretch);
  }

  #light(seconds) {
    if (this.#current?.take) lightWord(this.#current.card, this.#current.take.words, seconds);
  }

  #forget(tried) {
    store(stored().filter(({ id }) => id !== tried.id));
    this.#all = this.#all.filter((each) => each !== tried);
    if (tried === this.#current) this.#select(null);
    this.#show();
  }

  #remove(tried) {
    const neighbour = tried.card.nextElementSibling ?? tried.card.previousElementSibling;
    this.#forget(tried);
    discard(tried);
    (neighbour ? $("button:last-child", neighbour) : $("#render")).focus();
    say(`Removed try ${tried.number}`);
  }

  #show() {
    syncRows($("#tries"), this.#all, ({ id }) => id, (tried) => (tried.card = this.#card(tried)));
  }

  #card(tried) {
    const name = `try ${tried.number}`;
    const button = (text, onclick) => element("button", { ariaLabel: `${text} ${name}`, onclick }, text);
    const [play, remove] = [button("Play", () => this.#listen(tried)), button("Remove", () => this.#remove(tried))];
    const text = element("p", { className: "script", ...(tried.asked.text.length > LONG_CHARS && { tabIndex: 0 }) }, tried.asked.text);
    const [standing, settings, outcome] = [element("p"), element("div"), element("div", { className: "stack" })];
    const card = element("article", { className: "card try", ariaLabel: `Try ${tried.number}` },
      element("h2", {}, `Try ${tried.number}`), text, standing, settings, outcome,
      element("p", { className: "row" }, play, button("Edit", handler(() => this.#onEdit(tried.asked))), remove));
    card.update = ({ take, error, progress }) => {
      const done = this.#all.filter((each) => each.take);
      card.ariaCurrent = tried === this.#current;
      standing.className = error ? "status error" : "muted";
      standing.textContent = error ?? (take ? difference(tried, done) : progress);
      play.hidden = !take;
      remove.textContent = take || error ? "Remove" : "Cancel";
      remove.ariaLabel = `${remove.textContent} ${name}`;
      if (!take) return;
      const varied = differing(done.map((each) => each.take)).filter((setting) => setting === "direction" || take.settings[setting] !== null);
      settings.replaceChildren(facts(settingsOf(take, done.length > 1 ? varied : undefined)));
      if (outcome.children.length) return;
      text.replaceChildren(markedText(tried.text, take.words, take.wrong, (fault) => this.#listen(tried, stretchOf(fault))));
      outcome.append(facts(scoresOf(take)), notesOn(take));
    };
    return card;
  }

  async #showDetail({ number, id, take }, signal) {
    const steps = await persist(() => get(`takes/${take.take}/trace`, {}, { signal }));
    const download = handler(async () => save(await blob("GET", `takes/${take.take}/audio`), `try-${number}.mp3`));
    $("#take").replaceChildren(
      element("h2", {}, `How try ${number} was found`),
      facts(settingsOf(take)),
      drawTree(steps),
      element("p", { className: "row" },
        element("a", { href: `?job=${id}` }, "Open at the desk"),
        element("button", { className: "end", onclick: download }, "Download MP3")),
    );
    $("#take").hidden = false;
  }
}

/** How a try differs from the one before it, unless it repeats an earlier one. */
function difference(tried, done) {
  const changes = (other) => {
    // A setting that only one of two methods or models has is no difference of its own.
    const shared = differing([tried.take, other.take]).filter((name) => name in other.take.settings);
    const names = Object.keys(settingsOf(tried.take, shared)).map((name) => name.toLowerCase().replace(/,.*/, ""));
    return tried.text === other.text ? names : ["text", ...names];
  };
  const earlier = done.slice(done.indexOf(tried) + 1);
  const same = earlier.findLast((other) => !changes(other).length);
  if (same) return `The same as try ${same.number}.`;
  return earlier.length ? `Differs from try ${earlier[0].number} in ${new Intl.ListFormat("en-GB").format(changes(earlier[0]))}.` : "";
}
