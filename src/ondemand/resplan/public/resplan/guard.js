// SPDX-License-Identifier: GPL-2.0-or-later
// Holds the mapped fields to the form's own rules and to resplan's, and stops Launch at a fault.
import { tidy } from "./fields.js";

/**
 * @typedef {import("./fields.js").Control} Control
 * @typedef {import("./panel.js").Message} Message
 */

const COUNTS = ["nodes", "tasks", "tasks_per_node", "cores", "gpus"];

export class Guard {
  /** @param {import("./fields.js").Fields} fields */
  constructor(fields) {
    this.fields = fields;
    const controls = fields.present().flatMap((field) => fields.controls(field));
    /** By name, since a list may take a text field's place. */
    this.required = new Set(controls.filter(({ required }) => required).map(({ name }) => name));
    /** @type {WeakMap<Control, string>} what validate() has had the browser say there */
    this.said = new WeakMap();
    // A number field drops keys unseen, so that "1,5" is 15. As text it shows what was typed,
    // and complaint() holds it to a number field's rules.
    this.numbers = new Set(controls.filter(({ type }) => type === "number"));
    for (const input of this.numbers) {
      input.setAttribute("type", "text");
      input.inputMode = "decimal";
    }
    for (const control of COUNTS.flatMap((field) => fields.controls(field))) {
      if (control.type === "text") control.inputMode = "numeric";
    }
  }

  /**
   * Why the page itself would not take the text there.
   * @param {HTMLInputElement} input
   * @param {string} text
   * @returns {string} empty if it would
   */
  complaint(input, text) {
    const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
    if (this.numbers.has(input)) trial.type = "number";
    trial.value = tidy(text);
    return trial.value === tidy(text) ? trial.validationMessage :
      `'${text}' is not a plain number. Type only digits, with a point for any decimals.`;
  }

  /**
   * Has the browser stop Launch at each visible field that is at fault.
   * @param {Message[]} bad resplan's messages about bad values
   * @param {boolean} gpusLost whether a blank count may be one that OnDemand has forgotten
   * @returns {Message[]} the faults that the page itself has found
   */
  validate(bad, gpusLost) {
    return this.fields.present().flatMap((field) => {
      const hidden = this.fields.hidden(field);
      const lost = gpusLost && field === "gpus" && this.fields.editable(field) &&
        this.fields.controls(field)[0].type === "text" && "Say how many, or 0 for none.";
      const told = lost || bad.find((message) => message.field === field)?.text || "";
      const complaint = this.fields.controls(field)
        .map((control) => this.check(control, hidden, told)).find(Boolean) || lost;
      const text = `${this.fields.label(field) || field}: ${complaint}`;
      return complaint ? [{ level: "error", field, text }] : [];
    });
  }

  /**
   * @param {Control} control
   * @param {boolean} hidden
   * @param {string} told what resplan has against its value, if anything
   * @returns {string} what the page has against it. The app's own script may have said that.
   */
  check(control, hidden, told) {
    if (this.required.has(control.name)) control.required = !hidden;
    if (control.validationMessage === this.said.get(control)) control.setCustomValidity("");
    if (hidden) return "";
    if (control.validity.customError) return control.validationMessage;
    const own = control instanceof HTMLInputElement && control.type === "text" ?
      this.complaint(control, control.value) : control.validationMessage;
    control.setCustomValidity(own || told);
    this.said.set(control, own || told);
    return own;
  }
}
