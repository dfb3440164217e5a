// SPDX-License-Identifier: GPL-2.0-or-later
// Fills in the fields as advice suggests, where a user could have done so.
import { enabledOption } from "./fields.js";

/** @typedef {import("./fields.js").Control} Control */

export class Advice {
  /**
   * @param {import("./fields.js").Fields} fields
   * @param {import("./guard.js").Guard} guard
   */
  constructor(fields, guard) {
    this.fields = fields;
    this.guard = guard;
  }

  /**
   * Whether the user could have entered the value there.
   * @param {Control} control
   * @param {string} value
   * @returns {boolean}
   */
  takes(control, value) {
    if (control.disabled || control.type === "hidden") return false;
    if (control instanceof HTMLSelectElement) return Boolean(enabledOption(control, value));
    if (control.type === "radio" || control.type === "checkbox") return control.value === value;
    return !control.readOnly && !this.guard.complaint(control, value);
  }

  /**
   * @param {Record<string, string>} values in resplan's terms
   * @param {Record<string, Record<string, string>>} aliases
   * @returns {Record<string, string> | undefined} in the form's, if it can take them all
   */
  spell(values, aliases) {
    const entries = Object.entries(values).map(([field, value]) => {
      const own = Object.entries({ ...(field === "node_type" && { any: "" }), ...aliases[field] })
        .filter(([, ours]) => ours === value).map(([spelling]) => spelling);
      return [field, [value, ...own].find((each) => !this.fields.hidden(field) &&
        this.fields.controls(field).some((control) => this.takes(control, each)))];
    });
    return entries.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) :
      undefined;
  }

  /** @param {Record<string, string>} values */
  fill(values) {
    Object.entries(values).forEach(([field, value]) => this.fields.set(field, value));
  }
}
