// From the draft to the body of `POST /uploads`, and back from what the server remembers of one.
// What depends on the model has a key that starts with its name, so changing the model loses nothing.

import { Draft } from "../draft.js";

export const draft = new Draft("upload");

const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));
const text = (key) => draft.get(key)?.trim();

export function requestOf(model, reading) {
  const [voices, directions] = [draft.under(`${model}/voice/`), draft.under("direction/")];
  const speakers = new Set([...voices.keys(), ...directions.keys()]);
  const otherNames = [...draft.under("names/")].map(([speaker, names]) => [speaker, names.split(/\s*[;,]\s*/).filter(Boolean)]);
  return filled({
    file: draft.get("file"),
    reading,
    settings: filled({ model, method: text(`${model}/method`), voice: text(`${model}/voice`) }),
    roles: Object.fromEntries([...speakers].map((name) => [name, { voice: voices.get(name), direction: directions.get(name) }])),
    pronunciations: Object.fromEntries(draft.under("say/")),
    find_speakers: draft.get("find_speakers"),
    other_names: Object.fromEntries(otherNames),
    title: text("title"),
    author: text("author"),
    cover: draft.get("cover")?.[0],
  });
}

/** The draft's values for a script's last upload, but for its reading options. */
export function draftOf({ settings = {}, roles = {}, pronunciations = {}, other_names = {}, find_speakers, title, author, cover }) {
  const { model = "piper", method, voice } = settings;
  const keyed = (prefix, values, pick) => Object.fromEntries(Object.entries(values).map(([name, value]) => [prefix + name, pick(value)]));
  return filled({
    model, find_speakers, title, author,
    cover: cover && [cover],
    [`${model}/method`]: method,
    [`${model}/voice`]: voice,
    ...keyed(`${model}/voice/`, roles, (role) => role.voice),
    ...keyed("direction/", roles, (role) => role.direction),
    ...keyed("say/", pronunciations, (say) => say),
    ...keyed("names/", other_names, (names) => names.join("; ")),
  });
}
