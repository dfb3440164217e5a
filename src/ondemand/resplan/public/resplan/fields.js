// SPDX-License-Identifier: GPL-2.0-or-later
// The app's fields that the marker maps: where they are in OnDemand's markup, and their values.

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

export const CONTEXT = "batch_connect_session_context";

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
   * So both are sent as blanks, to Launch and to the preview alike.
   * @param {FormData} data
   */
  blankUnused(data) {
    for (const field of this.present()) {
      const { name } = this.controls(field)[0];
      if (this.ignored(field) || (field !== "cluster" && !data.has(name))) data.set(name, "");
    }
  }

  /**
   * @param {FormData} data what Launch would send
   * @returns {string} its values, as a query
   */
  query(data) {
    const query = new URLSearchParams(Array.from(this.fixed));
    for (const field of this.present()) {
      const value = `${data.getAll(this.controls(field)[0].name).pop() || ""}`;
      // Advice keeps to the fields that are given.
      if (!value && this.ignored(field)) query.delete(field);
      else query.set(field, value);
    }
    return query.toString();
  }
}
