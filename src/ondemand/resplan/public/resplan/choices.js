// SPDX-License-Identifier: GPL-2.0-or-later
// Makes each text field under the marker's `choices` a list of what the chosen cluster has.

/** @typedef {Record<string, {options?: {label: string, value: string}[]}>} Limits */

/**
 * @param {import("./fields.js").Control} control
 * @returns {HTMLSelectElement} which has taken its place
 */
function asSelect(control) {
  if (control instanceof HTMLSelectElement) return control;
  const select = document.createElement("select");
  for (const { name, value } of Array.from(control.attributes)) {
    if (!["type", "value", "size", "style"].includes(name)) select.setAttribute(name, value);
  }
  select.classList.add("form-select");
  const focused = document.activeElement === control;
  control.replaceWith(select);
  if (focused) select.focus();
  return select;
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
