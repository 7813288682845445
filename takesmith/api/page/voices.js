// Choosing a model, a method and a voice.

import { $, element } from "../widgets/dom.js";
import { Unreachable, get, persist, sendFile } from "./api.js";
import { complain, say } from "./notices.js";
import { onFiles } from "./picker.js";

/** Voices by group: this token's clips, and then the model's own by language, its default's first. */
export async function voicesOf(model) {
  const [own, clips] = await Promise.all([
    get("voices", { model: model.name }).catch((error) => {
      if (error instanceof Unreachable) throw error;
      return complain(error) ?? [];
    }),
    model.takes_clips ? get("clips") : [],
  ]);
  const usual = own.find(({ voice }) => voice === model.default_voice)?.language?.slice(0, 2);
  const isUsual = ({ language }) => language?.slice(0, 2) === usual;
  return Map.groupBy([
    ...clips.map(({ voice, name }) => ({ voice, name, language: "Your clips" })),
    ...own.toSorted((a, b) => isUsual(b) - isUsual(a)),
  ], ({ language }) => language ?? "Voices");
}

/** A list, or a text field for a model that cannot list its voices. Empty stands for `usual`. */
export function voiceField(voices, usual, properties) {
  if (!voices.size) return element("input", { placeholder: usual, spellcheck: false, ...properties });
  const groups = [...voices].map(([label, some]) =>
    element("optgroup", { label }, ...some.map(({ voice, name }) => new Option(name ?? voice, voice))));
  return element("select", properties, new Option(usual, ""), ...groups);
}

export const defaultVoice = (model) => (model.default_voice ? `Default (${model.default_voice})` : "Default");

export function offerMethods(select, model, usual = `Default (${model.default_method})`) {
  select.replaceChildren(new Option(usual, ""), ...model.methods.map((name) => new Option(name)));
}

/**
 * Set up a form's fields `model`, `method` and `clip`, whose values the draft keeps for each model.
 * Returns a function that shows the draft's model. `onVoices` is called whenever the voices change.
 */
export async function offerModels(form, draft, onVoices) {
  const models = await persist(() => get("models"));
  const { model: field, method, clip } = form.elements;
  const named = (name) => models.find((model) => model.name === name);
  const usual = [named("piper"), ...models].find((model) => model?.workers) ?? named("piper") ?? models[0];
  field.replaceChildren(...models.map(({ name }) => new Option(name)));

  async function showModel() {
    const model = named(draft.get("model")) ?? usual;
    field.value = model.name;
    offerMethods(method, model);
    draft.bind(method, `${model.name}/method`);
    $(".clip", form).hidden = !model.takes_clips;
    onVoices(model, new Map()); // so that no voice of the last model is on show while these are fetched
    const voices = await persist(() => voicesOf(model));
    if (model.name === field.value) onVoices(model, voices);
  }

  field.oninput = () => {
    draft.set("model", field.value);
    showModel().catch(complain);
  };
  onFiles(clip, async ([file]) => {
    await sendFile("clips", file);
    await showModel();
    say(`${file.name} is now among the voices.`);
  });
  await showModel();
  return showModel;
}

/** The form's fields of these names that are filled in, so that defaults stay defaults. */
export function given(form, names) {
  const fields = names.map((name) => form.elements[name]).filter((field) => field.value.trim());
  return Object.fromEntries(fields.map(({ name, value, dataset, type }) =>
    [name, type === "number" || "number" in dataset ? Number(value) : value.trim()]));
}
