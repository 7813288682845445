// What has been entered in a form. It outlasts a reload, and the fields that it was entered in.

export class Draft {
  #name;
  #entered;
  #recalled; // what stands in a field until something is entered there

  constructor(name) {
    this.#name = `draft-${name}`;
    [this.#entered, this.#recalled] = JSON.parse(sessionStorage[this.#name] ?? "[{}, {}]");
  }

  get(key) {
    return key in this.#entered ? this.#entered[key] : this.#recalled[key];
  }

  /** The values that are filled in, of the keys with this start, by the rest of their keys. */
  under(prefix) {
    const all = Object.entries({ ...this.#recalled, ...this.#entered });
    const filled = all.filter(([key, value]) => key.startsWith(prefix) && value.trim());
    return new Map(filled.map(([key, value]) => [key.slice(prefix.length), value.trim()]));
  }

  set(key, value) {
    this.#entered[key] = value;
    this.#save();
  }

  recall(values) {
    this.#recalled = values;
    this.#save();
  }

  clear() {
    [this.#entered, this.#recalled] = [{}, {}];
    this.#save();
  }

  /** Show the key's value in the field, and keep whatever is entered there. */
  bind(field, key) {
    const property = field.type === "checkbox" ? "checked" : "value";
    const value = this.get(key) ?? "";
    // A list must show what will be sent, even a voice that it does not offer.
    if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value));
    if (field[property] !== value) field[property] = value;
    field.oninput = () => this.set(key, field[property]);
    return field;
  }

  #save() {
    sessionStorage[this.#name] = JSON.stringify([this.#entered, this.#recalled]);
  }
}
