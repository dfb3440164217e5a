// SPDX-License-Identifier: GPL-2.0-or-later
// Fills in the fields as advice suggests, where a user could have done so.

/** @typedef {import("./fields.js").Control} Control */

/**
 * Several clusters' options may have one value, and only the chosen cluster's is enabled.
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @returns {HTMLOptionElement | undefined}
 */
function enabledOption(select, value) {
  return Array.from(select.options).find((option) => option.value === value &&
    !option.disabled && !option.hidden && option.style.display !== "none");
}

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
    for (const [field, value] of Object.entries(values)) {
      const control = this.fields.controls(field).find((each) => this.takes(each, value));
      if (!control) continue;
      if (control instanceof HTMLSelectElement) {
        control.selectedIndex = (enabledOption(control, value) || { index: -1 }).index;
      } else if (/radio|checkbox/.test(control.type)) {
        control.checked = true;
      } else {
        control.value = value;
      }
      control.dispatchEvent(new Event("input", { bubbles: true }));
      control.dispatchEvent(new Event("change", { bubbles: true }));
    }
  }
}
