// SPDX-License-Identifier: GPL-2.0-or-later
// The app's fields that the marker maps: where they are in OnDemand's markup, and their values.

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

export const CONTEXT = "batch_connect_session_context";

const TICKED = ":is([type=radio], [type=checkbox])";

/**
 * OnDemand's own fields that it gives to sbatch whatever resplan does, by resplan's name for each.
 * They count without a mapping.
 * @type {Record<string, string>}
 */
export const IMPLIED = {
  auto_accounts: "account",
  auto_groups: "account",
  auto_primary_group: "account",
  bc_account: "account",
  auto_qos: "qos",
  bc_num_hours: "hours",
};

/**
 * @param {string} text
 * @returns {string} without the unseen characters that come with pasted text
 */
export function tidy(text) {
  return text.replace(/\p{Cf}/gu, "").replace(/\p{Zs}/gu, " ").trim();
}

/**
 * Several clusters' options may have one value, and only the chosen cluster's is enabled.
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @returns {HTMLOptionElement | undefined}
 */
export function enabledOption(select, value) {
  return Array.from(select.options).find((option) => option.value === value &&
    !option.disabled && !option.hidden && option.style.display !== "none");
}

/**
 * The marker's data-PREFIX-NAME attributes, by resplan's name for the field.
 * @param {Element} marker
 * @param {string} prefix
 * @returns {Map<string, string>}
 */
function attributes(marker, prefix) {
  const start = `data-${prefix}-`;
  return new Map(Array.from(marker.attributes)
    .filter(({ name }) => name.startsWith(start))
    .map(({ name, value }) => [name.slice(start.length).replace(/-/g, "_"), value]));
}

/**
 * What OnDemand has put around a control: one element, or from 4.1 two.
 * @param {Control} control
 * @returns {Element[]}
 */
export function wrappers(control) {
  return [".form-group, .mb-3", `[id^=${CONTEXT}_][id$=_wrapper]`]
    .flatMap((selector) => control.closest(selector) || [])
    .filter((wrapper) => !wrapper.contains(control.form));
}

/** A `field` is resplan's name for one, and an `id` is the app's. */
export class Fields {
  /**
   * @param {HTMLFormElement} form
   * @param {Element} marker
   */
  constructor(form, marker) {
    this.form = form;
    this.marker = marker;
    this.mapped = attributes(marker, "field");
    this.fixed = attributes(marker, "fixed");
  }

  /**
   * @param {string} name
   * @returns {string[]} the fields in the marker's data-NAME attribute
   */
  listed(name) {
    return (this.marker.getAttribute(`data-${name}`) || "").match(/\w+/g) || [];
  }

  /**
   * @param {string | undefined} id one of the app's fields
   * @returns {Control[]} several for radio buttons, and for a checkbox with its hidden "0"
   */
  named(id) {
    const all = /** @type {Control[]} */ (Array.from(this.form.elements));
    return id ? all.filter(({ name }) => name === `${CONTEXT}[${id}]`) : [];
  }

  /**
   * @param {string} field
   * @returns {Control[]}
   */
  controls(field) {
    return this.named(this.mapped.get(field));
  }

  /** @returns {string[]} the fields that are on the page */
  present() {
    return Array.from(this.mapped.keys()).filter((field) => this.controls(field).length > 0);
  }

  /**
   * @param {string} field
   * @returns {string} what it holds, hidden or not
   */
  value(field) {
    return this.controls(field).filter((control) => !control.matches(`${TICKED}:not(:checked)`))
      .pop()?.value || "";
  }

  /** @returns {Record<string, string>} by field, in the form's order */
  values() {
    const all = Array.from(this.form.elements);
    const place = (/** @type {string} */ field) => all.indexOf(this.controls(field)[0]);
    return Object.fromEntries(this.present().sort((one, other) => place(one) - place(other))
      .map((field) => [field, this.value(field)]));
  }

  /**
   * Enters a value as a user would. A list that lacks it stays as it is.
   * @param {string} field
   * @param {string} value
   */
  set(field, value) {
    if (this.value(field) === value) return;
    for (const control of this.controls(field).filter(({ type }) => type !== "hidden")) {
      if (control instanceof HTMLSelectElement) {
        const option = enabledOption(control, value);
        if (!option) continue;
        option.selected = true;
      } else if (control.matches(TICKED)) {
        if (control.type === "radio" && control.value !== value) continue;
        control.checked = control.value === value;
      } else {
        control.value = value;
      }
      control.dispatchEvent(new Event("input", { bubbles: true }));
      control.dispatchEvent(new Event("change", { bubbles: true }));
    }
  }

  /**
   * @param {string} field
   * @returns {boolean} whether the user can change it now
   */
  editable(field) {
    return !this.hidden(field) &&
      this.controls(field).some((each) => !each.matches("[type=hidden], :disabled, [readonly]"));
  }

  /**
   * @param {string} field
   * @returns {string} empty if it has none
   */
  label(field) {
    const label = this.controls(field).flatMap(wrappers)
      .map((wrapper) => wrapper.querySelector("label")).find(Boolean);
    return ((label && label.textContent) || "").replace(/[\s:*]+$/, "").trim();
  }

  /**
   * Whether data-hide, or the app's own script, has taken it out of the form.
   * @param {string} field
   * @returns {boolean}
   */
  hidden(field) {
    return this.controls(field).filter(({ type }) => type !== "hidden").flatMap(wrappers)
      .some((wrapper) => getComputedStyle(wrapper).display === "none");
  }

  /**
   * @param {string} field
   * @returns {boolean}
   */
  ignored(field) {
    return this.hidden(field) && !["cluster", ...this.listed("keep-hidden")].includes(field);
  }

  /**
   * The server cannot see that a field was hidden, and gives one that is not sent its default.
   * So both are sent as blanks, to Launch and to the preview alike. Text is tidied, since OnDemand
   * reads some fields itself, and takes a number after a no-break space for 0.
   * @param {FormData} data
   */
  prepare(data) {
    for (const field of this.present()) {
      const { name, type } = this.controls(field)[0];
      if (this.ignored(field) || (field !== "cluster" && !data.has(name))) data.set(name, "");
      else if (type === "text" && data.has(name)) data.set(name, tidy(`${data.get(name)}`));
    }
  }

  /**
   * @param {FormData} data what Launch would send
   * @returns {URLSearchParams} the IMPLIED fields that are not mapped, as OnDemand reads them
   */
  implied(data) {
    const implied = new URLSearchParams();
    data.forEach((text, name) => {
      const field = IMPLIED[name.slice(`${CONTEXT}[`.length, -1)];
      if (typeof field !== "string" || this.mapped.has(field) || this.fixed.has(field)) return;
      const value = `${text}`.trim();
      implied.set(field, field === "hours" ? `${parseInt(value || "1", 10) || ""}` : value);
    });
    return implied;
  }

  /**
   * @param {FormData} data what Launch would send
   * @returns {string} its values, as a query
   */
  query(data) {
    const query = this.implied(data);
    this.fixed.forEach((value, field) => query.set(field, value));
    for (const field of this.present()) {
      const value = `${data.getAll(this.controls(field)[0].name).pop() || ""}`;
      // Advice keeps to the fields that are given.
      if (!value && this.ignored(field)) query.delete(field);
      else query.set(field, value);
    }
    return query.toString();
  }
}
