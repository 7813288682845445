// The speakers, each with the voices that the preview says their lines will have.

import { $, count, element } from "../../widgets/dom.js";
import { longList } from "../rows.js";
import { defaultVoice, voiceField } from "../voices.js";
import { draft } from "./request.js";

const FIRST_ROLES = 12;
const NOBODY = { speaker: "", voices: [], other_names: [] };

export class Cast {
  #showRows = longList($("#cast"), $("#more-roles"), FIRST_ROLES, ({ speaker }) => speaker, (each) => this.#row(each));
  #speakers = [];
  #areFound = false; // in prose, where one person may go by several names
  #model;
  #voices;
  #onAudition;

  /** `onAudition` is given a speaker, and `onSuggested` is called once the draft has new voices. */
  constructor(onAudition, onSuggested) {
    this.#onAudition = onAudition;
    $("#suggest").onclick = () => {
      for (const { speaker, suggested: { voice, direction } } of this.#uncast()) {
        draft.set(this.#voiceKey(speaker), voice);
        draft.set(`direction/${speaker}`, draft.get(`direction/${speaker}`) || direction);
      }
      this.show();
      onSuggested();
    };
  }

  offer(model, voices) {
    [this.#model, this.#voices] = [model, voices];
    $("#voice-names").replaceChildren(...this.#listed().map(({ voice, name }) => new Option(name, voice)));
    $("#cast").replaceChildren();
    this.show();
  }

  /** The first row has the job's own voice, for lines with no speaker and speakers with no voice. */
  show({ speakers = this.#speakers, has_found_speakers = this.#areFound } = {}) {
    [this.#speakers, this.#areFound] = [speakers, has_found_speakers];
    const named = speakers.filter(({ speaker }) => speaker);
    this.#showRows([speakers.find(({ speaker }) => !speaker) ?? NOBODY, ...named]);
    $("#suggest").hidden = !named.some(({ suggested }) => suggested?.voice);
  }

  nameOf(voice) {
    return this.#listed().find((each) => each.voice === voice)?.name ?? voice ?? "the model’s own voice";
  }

  #listed() {
    return [...this.#voices.values()].flat();
  }

  #voiceKey(speaker) {
    return `${this.#model.name}/voice${speaker && `/${speaker}`}`;
  }

  /** Those whom neither the files nor the user have given a voice. */
  #uncast() {
    const usual = draft.get(this.#voiceKey("")) || this.#model.default_voice;
    return this.#speakers.filter(({ speaker, voices, suggested }) =>
      suggested?.voice && !draft.get(this.#voiceKey(speaker)) && voices.every(({ voice }) => voice === usual));
  }

  #row({ speaker }) {
    const name = speaker || "Narrator";
    const voice = voiceField(this.#voices, defaultVoice(this.#model), { className: speaker ? "voice" : "voice wide", ariaLabel: `Voice of ${name}` });
    const direction = speaker && element("input", { ariaLabel: `Direction of ${name}` });
    const otherNames = element("input", { className: "wide other-names", ariaLabel: `Other names of ${name}` });
    const audition = element("button", { type: "button", ariaLabel: `Audition ${name}`, onclick: () => this.#onAudition(speaker) }, "▶ Audition");
    const [tally, note] = [element("small"), element("small")];

    const update = (now) => {
      const lines = now.voices.reduce((sum, each) => sum + each.lines, 0);
      const said = now.voices.map((each) => this.nameOf(each.voice) + (each.model === this.#model.name ? "" : ` of ${each.model}`));
      const isCurrent = !$("#upload").ariaBusy;
      draft.bind(voice, this.#voiceKey(speaker));
      const hasOthers = this.#speakers.some((each) => each.speaker);
      const who = speaker ? this.#areFound && speaker === "dialogue" && "speaker not known" : hasOthers && "anyone not cast";
      tally.textContent = [lines && count(lines, "line"), who].filter(Boolean).join(" · ");
      audition.hidden = !lines;
      const isAsShown = speaker ? said.length < 2 : now.voices.every((each) => each.voice === (voice.value || this.#model.default_voice));
      note.hidden = isAsShown || !isCurrent;
      note.textContent = `Said in ${now.voices.map((each, index) => `${said[index]} (${count(each.lines, "line")})`).join(", ")}`;
      otherNames.hidden = !this.#areFound || ["", "dialogue", "narrator"].includes(speaker.toLowerCase());
      if (!speaker) return;
      const usual = voice.value || !isCurrent ? "Default" : `Default (${said.length > 1 ? "several voices" : said[0]})`;
      if (voice.options) voice.options[0].text = usual;
      else voice.placeholder = usual;
      draft.bind(direction, `direction/${speaker}`).placeholder = (!direction.value && now.direction) || "Direction";
      draft.bind(otherNames, `names/${speaker}`).placeholder = `Also called${now.other_names.length ? `: ${now.other_names.join("; ")}` : ""}`;
    };
    return element("div", { className: "role", update },
      element("span", {}, element("strong", {}, name), tally), voice, direction, audition, otherNames, note);
  }
}
