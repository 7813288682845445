// Trying a line: the form, from which each press of Render makes one more try.

import { $ } from "../../widgets/dom.js";
import { newKey, persist, send } from "../api.js";
import { Draft } from "../draft.js";
import { handler, say } from "../notices.js";
import { defaultVoice, given, offerModels, voiceField } from "../voices.js";
import { Tries } from "./tries.js";

const MAX_CHARACTERS = 20_000;
const TYPED = ["text", "direction", "n", "chunk_ms", "seed"];
const OF_MODEL = ["voice", "method"];

const draft = new Draft("try");
let form, model;

export async function open(_query, priority) {
  form = $("#order");
  const showTyped = () => TYPED.forEach((name) => draft.bind(form[name], name));
  showTyped();
  const offered = offerModels(form, draft, (chosen, voices) => {
    model = chosen;
    form.voice.replaceWith(draft.bind(voiceField(voices, defaultVoice(model), { name: "voice" }), `${model.name}/voice`));
  });
  const tries = new Tries(async (asked) => {
    for (const name of ["model", ...TYPED]) draft.set(name, String(asked[name] ?? ""));
    for (const name of OF_MODEL) draft.set(`${asked.model}/${name}`, asked[name] ?? "");
    showTyped();
    form.text.focus();
    await (await offered)();
  });
  form.onsubmit = handler(() => offered.then(() => render(tries, priority)));
  await offered;
}

async function render(tries, priority) {
  const characters = [...form.text.value];
  if (characters.length > MAX_CHARACTERS) {
    throw new Error(`This has ${characters.length.toLocaleString("en")} characters, and a line may have 20,000. Upload it as a script instead.`);
  }
  if (!/[\p{L}\p{N}\p{S}]/u.test(form.text.value)) throw new Error("There are no words to say in this line.");
  // Left to the server, a line that someone waits for would get another method than the one on show.
  const asked = { method: model.default_method, ...given(form, ["model", ...TYPED, ...OF_MODEL]) };
  const { text, direction, ...settings } = asked;
  const body = { name: characters.slice(0, 80).join(""), priority, temporary: true, lines: [{ text, direction }], settings };
  const key = newKey();
  say("Sending the line…");
  tries.add(asked, await persist(() => send("POST", "jobs", body, { key })));
}
