// SPDX-License-Identifier: GPL-2.0-or-later
// The box on the page, and what it adds to the fields.
import { wrappers } from "./fields.js";

/**
 * @typedef {object} Message
 * @property {string} level change, advice, warning or error
 * @property {string} text
 * @property {string | null} [field] the field that is at fault
 * @property {string} [action] the label of a button that fills in `fields`
 * @property {Record<string, string>} [fields]
 * @property {Record<string, string>} [without] by field, the text for a user who cannot change it
 *
 * @typedef {object} Display
 * @property {string} title
 * @property {{label: string, value: string}[]} figures
 * @property {Message[]} messages
 * @property {Record<string, string>} [readings] by field, how its value was read
 * @property {Record<string, string>} [titles] by field, what the messages call it
 * @property {boolean} [stopped] whether a launch was stopped so that this can be read
 *
 * @typedef {import("./fields.js").Control} Control
 */

const STOPPED = "Not launched yet. Read this first.";
const TOUCH_PX = 44;
const MOST_OF_SCREEN = 0.45;
/**
 * Classes that Bootstrap 4 and 5 share. A strict Content-Security-Policy allows no inline style.
 * @type {Record<string, string>}
 */
const MESSAGE_CLASSES = {
  change: "small text-muted mt-1",
  advice: "alert alert-info small p-2 mt-2 mb-0",
  warning: "alert alert-warning small p-2 mt-2 mb-0",
  error: "alert alert-danger small p-2 mt-2 mb-0",
};

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} classes
 * @param {string} [text]
 * @returns {HTMLElement}
 */
function add(parent, tag, classes, text) {
  const child = parent.appendChild(document.createElement(tag));
  child.className = classes;
  child.textContent = text || "";
  return child;
}

export class Panel {
  /**
   * @param {Element} place what it is to follow
   * @param {import("./fields.js").Fields} fields
   * @param {import("./advice.js").Advice} advice
   */
  constructor(place, fields, advice) {
    this.fields = fields;
    this.advice = advice;
    this.shown = "";
    /** Whether the focus is here because advice was taken, so that Enter must not take more. */
    this.pressed = false;
    /** @type {Map<string, HTMLElement>} */
    this.readings = new Map();
    this.region = document.createElement("div");
    this.region.id = "resplan-preview";
    // It lies over the lower fields, and must not pass for the end of the form.
    this.region.className = "card mb-3 border-primary shadow-lg";
    this.region.addEventListener("blur", () => (this.pressed = false));
    this.region.setAttribute("role", "status");
    this.region.setAttribute("aria-live", "polite");
    // A Content-Security-Policy allows what is set this way.
    Object.assign(this.region.style, { position: "sticky", zIndex: 10, overflowY: "auto" });
    this.gap = document.createElement("div");
    place.after(this.region, this.gap);
    this.fit();
    fields.form.addEventListener("focusin", () => this.uncover());
    if (window.visualViewport) {
      window.visualViewport.addEventListener("resize", () => this.fit());
      window.visualViewport.addEventListener("scroll", () => this.fit());
    }
  }

  /** Keeps it on the screen, which on a phone ends at the keyboard. */
  fit() {
    const { height, offsetTop } = window.visualViewport || { height: innerHeight, offsetTop: 0 };
    this.region.style.bottom = `${Math.max(0, innerHeight - height - offsetTop)}px`;
    this.region.style.maxHeight = `${height * MOST_OF_SCREEN}px`;
  }

  /** @returns {boolean} false too if the user has scrolled the field in use off the screen */
  covers() {
    return (document.activeElement?.getBoundingClientRect().top ?? Infinity) <
      this.region.getBoundingClientRect().bottom;
  }

  /** Scrolls the field that is being typed in out from under it. */
  uncover() {
    const control = /** @type {Control} */ (document.activeElement);
    if (!control || control.form !== this.fields.form || this.region.contains(control)) return;
    const field = (wrappers(control)[0] || control).getBoundingClientRect();
    const panel = this.region.getBoundingClientRect();
    // At the start of the form it has yet to rise to the foot of the screen.
    const foot = innerHeight - parseFloat(this.region.style.bottom);
    const top = Math.min(panel.top, foot - panel.height);
    const above = this.region.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_PRECEDING;
    // Not under a pointer that is about to click, which would then miss.
    if (above && field.bottom > top && !control.matches(":active")) {
      // At once, or the browser would centre the field, which on a short screen is under the panel.
      scrollBy({ top: field.bottom - top, behavior: /** @type {any} */ ("instant") });
    }
  }

  /**
   * Makes a change to the form without letting Launch rise, where a finger may be about to tap. A
   * gap makes up for what shrinks, and closes once it is off the screen.
   * @param {() => void} change
   */
  steadily(change) {
    const { form } = this.fields;
    const before = this.gap.getBoundingClientRect();
    // The page would scroll if it were shorter even for a moment.
    form.style.minHeight = `${form.offsetHeight}px`;
    change();
    const { top } = this.gap.getBoundingClientRect();
    this.gap.style.height = `${Math.max(0, Math.min(before.bottom, innerHeight) - top)}px`;
    form.style.minHeight = "";
  }

  /**
   * @param {Display} display
   * @param {boolean} stale whether it is for values that have changed since
   * @param {boolean} awaited whether an answer is on its way
   */
  show(display, stale, awaited) {
    // A screen reader would read it all again.
    if (JSON.stringify(display) !== this.shown) {
      this.shown = JSON.stringify(display);
      const focused = this.region.contains(document.activeElement) && !this.pressed;
      this.steadily(() => {
        this.draw(display);
        this.annotate(display);
      });
      const next = this.region.querySelector("button") || this.region;
      if (focused) next.focus({ preventScroll: true });
      if (this.covers()) this.uncover();
    } else if (this.gap.getBoundingClientRect().top > innerHeight) {
      this.gap.style.height = "";
    }
    // Tab must stop here while advice may be coming, since the next stop is Launch.
    this.region.tabIndex = awaited && !this.region.querySelector("button") ? 0 : -1;
    this.region.setAttribute("aria-busy", `${stale}`);
    for (const part of /** @type {HTMLElement[]} */ (Array.from(this.region.children))) {
      part.style.opacity = stale ? "0.35" : "";
    }
    this.readings.forEach((reading) => reading.classList.toggle("invisible", stale));
    this.region.querySelectorAll("button").forEach((button) =>
      button.setAttribute("aria-disabled", `${stale}`));
  }

  /** @param {Display} display */
  draw({ title, figures, messages, stopped }) {
    this.region.textContent = "";
    this.region.scrollTop = 0;
    if (stopped) add(this.region, "div", "bg-warning px-2 py-1", STOPPED);
    add(this.region, "div", "card-header px-2 py-1", title);
    if (figures.length + messages.length === 0) return;
    const body = add(this.region, "div", "card-body p-2");
    const row = add(body, "dl", "d-flex flex-wrap justify-content-between text-nowrap mb-0");
    row.style.columnGap = "0.5rem";
    for (const { label, value } of figures) {
      const cell = add(row, "div", "");
      add(cell, "dt", "small text-muted", label);
      add(cell, "dd", "h6 mb-0", value);
    }
    // On a small screen the last ones need scrolling to.
    const reasons = messages.filter(({ level }) => level === "change");
    [...messages.filter((message) => !reasons.includes(message)), ...reasons]
      .forEach(({ level, text }) =>
        add(body, "div", `text-break ${MESSAGE_CLASSES[level] || ""}`, text));
    const offers = messages.filter(({ fields }) => fields);
    if (offers.length === 0) return;
    // The buttons stay in sight while the text scrolls behind them.
    const footer = add(this.region, "div", "bg-white d-flex flex-wrap px-2 pb-2 pt-1");
    Object.assign(footer.style, { position: "sticky", bottom: 0, gap: "0.5rem" });
    offers.forEach((message) => this.addButton(footer, message));
  }

  /**
   * @param {Element} parent
   * @param {Message} message
   */
  addButton(parent, { action, fields = {} }) {
    const button = add(parent, "button", "btn btn-outline-dark", action);
    button.setAttribute("type", "button");
    button.style.minHeight = `${TOUCH_PX}px`;
    button.addEventListener("click", ({ detail }) => {
      // The second half of a double click was aimed at the advice before this one.
      if (button.getAttribute("aria-disabled") === "true" || detail > 1) return;
      // The button is about to go. In a field, a second Enter would launch the job.
      this.region.focus({ preventScroll: true });
      this.pressed = true;
      this.steadily(() => this.advice.fill(fields));
    });
  }

  /**
   * Marks the fields that are at fault, and says under a field how it was read.
   * @param {Display} display
   */
  annotate({ messages, readings = {} }) {
    for (const field of this.fields.present()) {
      const controls = this.fields.controls(field);
      const atFault = messages.some((message) => message.field === field);
      for (const control of controls) {
        control.classList.toggle("is-invalid", atFault);
        control.setAttribute("aria-invalid", `${atFault}`);
      }
      if (readings[field] && controls[0].type === "text" && !this.readings.has(field)) {
        const reading = document.createElement("div");
        reading.className = "resplan-reading small text-success";
        controls[0].after(reading);
        this.readings.set(field, reading);
      }
    }
    for (const [field, reading] of this.readings) {
      reading.textContent = readings[field] ? `Read as ${readings[field]}` : "";
    }
  }
}
