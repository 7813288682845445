// Choosing a model, a method and a voice.

import { $, element } from "../widgets/dom.js";
import { get, send, url } from "./api.js";
import { complain, handler, say } from "./notices.js";

/** Voices by group: this token's clips, and then the model's own by language, its default's first. */
export async function voicesOf(model) {
  const [own, clips] = await Promise.all([
    get("voices", { model: model.name }).catch((error) => complain(error) ?? []),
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

/** Set up a form's fields `model`, `method` and `clip`. `onVoices` is called whenever they change. */
export async function offerModels(form, onVoices, wanted) {
  const models = await get("models");
  const { model: field, method, clip } = form.elements;
  field.replaceChildren(...models.map(({ name }) => new Option(name)));
  const preferred = [wanted, "piper"].map((name) => models.find((model) => model.name === name && model.workers));
  field.value = (preferred.find(Boolean) ?? models.find((model) => model.workers) ?? models[0]).name;
  const chosen = () => models.find(({ name }) => name === field.value);

  async function listVoices() {
    const model = chosen();
    const voices = await voicesOf(model);
    if (model === chosen()) onVoices(model, voices);
  }

  function changeModel() {
    offerMethods(method, chosen());
    $(".clip", form).hidden = !chosen().takes_clips;
    return listVoices();
  }

  field.onchange = () => changeModel().catch(complain);
  clip.onchange = handler(async () => {
    const [file] = clip.files;
    await send("POST", url("clips", { name: file.name }), file);
    await listVoices();
    say(`${file.name} is now among the voices.`);
  });
  await changeModel();
}

/** The form's fields of these names that are filled in, so that defaults stay defaults. */
export function given(form, names) {
  const fields = names.map((name) => form.elements[name]).filter((field) => field.value.trim());
  return Object.fromEntries(fields.map(({ name, value, dataset, type }) =>
    [name, type === "number" || "number" in dataset ? Number(value) : value.trim()]));
}
