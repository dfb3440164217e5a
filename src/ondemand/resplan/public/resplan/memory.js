// SPDX-License-Identifier: GPL-2.0-or-later
// Gives back the values that this script would otherwise cost the user. OnDemand remembers the
// blank that is sent for a hidden field, so the browser keeps the value. And Back does not refill a
// field that was made a list or a text field, so the page's entry in the history keeps those.

/**
 * A browser may deny a page its storage, or too many changes to its history.
 * @template T
 * @param {() => T} action
 * @returns {T | undefined}
 */
function attempt(action) {
  try {
    return action();
  } catch (error) {
    console.warn("resplan: the form's values are not kept:", error);
    return undefined;
  }
}

export class Memory {
  /** @param {import("./fields.js").Fields} fields */
  constructor(fields) {
    this.fields = fields;
    // The same on the page of a refused launch, whose own address differs.
    const key = `resplan ${new URL(fields.form.action).pathname}`;
    /** @type {Record<string, string>} */
    this.launched = attempt(() => JSON.parse(localStorage.getItem(key) || "{}")) || {};
    /** The lists that came with no value, and so show their first option. */
    this.unset = new Set(fields.present().filter((field) => fields.controls(field).every(
      (control) => control.matches("select") && !control.querySelector("[selected]"))));
    /** Whether the count of GPUs was blank while hidden, and has had no value since. */
    this.gpusLost = false;
    this.noted = "";
    fields.form.addEventListener("input", ({ target }) => this.unset.forEach((field) =>
      fields.controls(field)[0] === target && this.unset.delete(field)));
    fields.form.addEventListener("submit", () =>
      attempt(() => localStorage.setItem(key, JSON.stringify(fields.values()))));
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation"));
    if (visit?.type === "back_forward") this.comeBack();
    addEventListener("pageshow", ({ persisted }) => persisted && this.comeBack());
  }

  comeBack() {
    const values = history.state?.resplan || {};
    for (const field of Object.keys(this.fields.values())) {
      if (field in values) this.fields.set(field, values[field]);
    }
    this.unset.clear();
  }

  /** Refills the hidden fields that are blank, and notes all values for Back. */
  keep() {
    const { fields } = this;
    for (const field of fields.present().filter((each) => fields.ignored(each))) {
      const blank = this.unset.delete(field) || !fields.value(field);
      if (blank && this.launched[field]) fields.set(field, this.launched[field]);
    }
    const values = fields.values();
    this.gpusLost = values.gpus === "" && (this.gpusLost || fields.ignored("gpus"));
    if (JSON.stringify(values) === this.noted) return;
    this.noted = JSON.stringify(values);
    attempt(() => history.replaceState({ ...history.state, resplan: values }, ""));
  }
}
