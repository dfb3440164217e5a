// SPDX-License-Identifier: GPL-2.0-or-later
// Makes each text field under the marker's `choices` a list of what the chosen cluster has.

/** @typedef {Record<string, {options?: {label: string, value: string}[]}>} Limits */

/** @type {WeakMap<Element, import("./fields.js").Control>} the text field that a list replaced */
const replaced = new WeakMap();

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} control
 */
function replace(old, control) {
  const focused = document.activeElement === old;
  for (const { name, value } of Array.from(old.attributes)) {
    if (!["type", "value", "size", "style"].includes(name)) control.setAttribute(name, value);
  }
  control.classList.toggle("form-select", control instanceof HTMLSelectElement);
  old.replaceWith(control);
  if (focused) control.focus();
}

/**
 * @param {import("./fields.js").Control} control
 * @returns {HTMLSelectElement} which has taken its place
 */
function asSelect(control) {
  if (control instanceof HTMLSelectElement) return control;
  const select = document.createElement("select");
  replaced.set(select, control);
  replace(control, select);
  return select;
}

/**
 * Saved settings are filled in all at once, while a list still has the last cluster's options. So
 * the lists become text fields again, which take any value, until the next offerChoices().
 * @param {import("./fields.js").Fields} fields
 */
export function yieldToSavedSettings(fields) {
  function withdraw() {
    for (const select of fields.listed("choices").flatMap((field) => fields.controls(field))) {
      const input = replaced.get(select);
      if (!input) continue;
      input.value = select.value;
      replace(select, input);
    }
  }

  document.addEventListener("change", ({ target }) => {
    if (target === document.getElementById("batch_connect_session_prefill_template")) withdraw();
  }, true);
  // An app's own script may do the same, and tells only jQuery.
  /** @type {any} */ (window).jQuery?.(fields.controls("cluster"))
    .on("change", (/** @type {{isTrigger?: number}} */ event) => event.isTrigger && withdraw());
}

/**
 * A field's value stays, even one that the cluster lacks: the preview then says so.
 * @param {import("./fields.js").Fields} fields
 * @param {Limits} limits
 */
export function offerChoices(fields, limits) {
  for (const field of fields.listed("choices")) {
    const [control] = fields.controls(field);
    const options = limits[field] && limits[field].options;
    if (!control || !options) continue;
    const { value } = control;
    const blank = { label: control.getAttribute("placeholder") || "", value: "" };
    const choices = [blank, ...options];
    if (!choices.some((each) => each.value === value)) choices.push({ label: value, value });
    const select = asSelect(control);
    if (`${Array.from(select.options, (option) => option.value)}` !==
        `${choices.map((choice) => choice.value)}`) {
      select.replaceChildren(...choices.map((each) => new Option(each.label, each.value)));
      select.value = value;
    }
  }
}
