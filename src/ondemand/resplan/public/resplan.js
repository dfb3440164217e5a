// SPDX-License-Identifier: GPL-2.0-or-later
// Shows what a job will get while the user fills in an Open OnDemand form. Every figure, word and
// suggestion comes from `resplan form`. docs/ondemand.md says how an app opts in.
(function () {
  "use strict";

  /**
   * @typedef {object} Message
   * @property {string} level change, advice, warning or error
   * @property {string} text
   * @property {string | null} [field] the field that is at fault
   * @property {string} [action] the label of a button that fills in `fields`
   * @property {Record<string, string>} [fields]
   *
   * @typedef {object} Display
   * @property {string} title
   * @property {{label: string, value: string}[]} figures
   * @property {Message[]} messages
   *
   * @typedef {HTMLInputElement | HTMLSelectElement} Control
   */

  const CONTEXT = "batch_connect_session_context";
  const DEFAULT_URL = "/pun/sys/resplan/preview";
  const TYPING_MS = 80;
  const POLL_MS = 250;
  const SLOW_MS = 600;
  // The first request has to wait for Passenger to start the app.
  const GIVE_UP_MS = 10000;
  const RETRY_MS = 15000;

  /** @type {Display} */
  const WAITING = { title: "Working out what your job gets\u2026", figures: [], messages: [] };
  /** @type {Display} */
  const UNAVAILABLE = {
    title: "Preview unavailable",
    figures: [],
    messages: [{ level: "change", text: "You can still launch." }],
  };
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
   * Whether the user could have entered the value there.
   * @param {Control} control
   * @param {string} value
   * @returns {boolean}
   */
  function takes(control, value) {
    if (control.disabled || control.type === "hidden") return false;
    if (control instanceof HTMLSelectElement) {
      return Array.from(control.options).some((option) => option.value === value &&
        !option.disabled && !option.hidden && option.style.display !== "none");
    }
    if (control.type === "radio" || control.type === "checkbox") return control.value === value;
    const trial = /** @type {HTMLInputElement} */ (control.cloneNode());
    trial.value = value;
    return !control.readOnly && trial.value === value && trial.validity.valid;
  }

  /** The app's fields that the marker maps, by resplan's names. */
  class Fields {
    /**
     * @param {HTMLFormElement} form
     * @param {Element} marker
     */
    constructor(form, marker) {
      this.form = form;
      this.mapped = attributes(marker, "field");
      this.fixed = attributes(marker, "fixed");
    }

    /**
     * @param {string} field
     * @returns {string} its name in the page
     */
    nameOf(field) {
      return `${CONTEXT}[${this.mapped.get(field)}]`;
    }

    /**
     * @param {string} field
     * @returns {Control[]} several for radio buttons, and for a checkbox with its hidden "0"
     */
    controls(field) {
      const all = /** @type {Control[]} */ (Array.from(this.form.elements));
      return this.mapped.has(field) ? all.filter(({ name }) => name === this.nameOf(field)) : [];
    }

    /** @returns {string} the values that Launch would send, as a query */
    query() {
      const data = new FormData(this.form);
      const query = new URLSearchParams(Array.from(this.fixed));
      for (const field of this.mapped.keys()) {
        const controls = this.controls(field);
        if (controls.length === 0) continue;
        // A number field hides text that is no number, which must not pass for a blank.
        const unreadable = controls.some(({ validity }) => validity.badInput);
        query.set(field, unreadable ? "?" : `${data.getAll(this.nameOf(field)).pop() || ""}`);
      }
      return query.toString();
    }

    /**
     * @param {Record<string, string>} values
     * @returns {boolean}
     */
    canFill(values) {
      return Object.entries(values).every(([field, value]) =>
        this.controls(field).some((control) => takes(control, value)));
    }

    /** @param {Record<string, string>} values */
    fill(values) {
      for (const [field, value] of Object.entries(values)) {
        const control = this.controls(field).find((each) => takes(each, value));
        if (!control) continue;
        if (control instanceof HTMLInputElement && /radio|checkbox/.test(control.type)) {
          control.checked = true;
        } else {
          control.value = value;
        }
        // The button that had the focus is about to go.
        control.focus({ preventScroll: true });
        control.dispatchEvent(new Event("input", { bubbles: true }));
        control.dispatchEvent(new Event("change", { bubbles: true }));
      }
    }
  }

  /** The box on the page. */
  class Panel {
    /**
     * @param {Element} place what it is to follow
     * @param {Fields} fields
     */
    constructor(place, fields) {
      this.fields = fields;
      this.shown = "";
      /** @type {Control[]} */
      this.marked = [];
      this.region = document.createElement("div");
      this.region.id = "resplan-preview";
      this.region.className = "card mb-3";
      this.region.setAttribute("role", "status");
      this.region.setAttribute("aria-live", "polite");
      place.after(this.region);
    }

    /** @param {Display} display */
    show(display) {
      // A screen reader would read it all again.
      if (JSON.stringify(display) === this.shown) return;
      this.shown = JSON.stringify(display);
      this.region.textContent = "";
      add(this.region, "div", "card-header py-2", display.title);
      if (display.figures.length + display.messages.length > 0) {
        const body = add(this.region, "div", "card-body py-2");
        const row = add(body, "dl", "row text-nowrap mb-0");
        for (const { label, value } of display.figures) {
          const cell = add(row, "div", "col");
          add(cell, "dt", "small text-muted", label);
          add(cell, "dd", "h5 mb-1", value);
        }
        display.messages.forEach((message) => this.addMessage(body, message));
      }
      this.mark(display.messages.flatMap(({ field }) => this.fields.controls(field || "")));
    }

    /**
     * @param {Element} parent
     * @param {Message} message
     */
    addMessage(parent, { level, text, action, fields }) {
      const box = add(parent, "div", `text-break ${MESSAGE_CLASSES[level] || ""}`);
      add(box, "div", "", text);
      if (!fields || !this.fields.canFill(fields)) return;
      const button = add(box, "button", "btn btn-sm btn-outline-dark mt-2", action);
      button.setAttribute("type", "button");
      button.addEventListener("click", () => this.fields.fill(fields));
    }

    /** @param {Control[]} controls those at fault */
    mark(controls) {
      for (const control of [...this.marked, ...controls]) {
        control.classList.toggle("is-invalid", controls.includes(control));
        control.setAttribute("aria-invalid", `${controls.includes(control)}`);
      }
      this.marked = controls;
    }
  }

  /** Keeps the panel in step with the fields. */
  class Preview {
    /**
     * @param {string} url
     * @param {Fields} fields
     * @param {Panel} panel
     */
    constructor(url, fields, panel) {
      this.url = url;
      this.fields = fields;
      this.panel = panel;
      /** @type {string | null} */
      this.asked = null;
      this.request = new AbortController();
      this.retryAt = Infinity;
    }

    /** @returns {Promise<void>} */
    async refresh() {
      const query = this.fields.query();
      const changed = query !== this.asked;
      if (!changed && Date.now() < this.retryAt) return;
      this.asked = query;
      this.retryAt = Infinity;
      this.request.abort();
      const request = new AbortController();
      this.request = request;
      const current = () => this.request === request;
      const timers = [
        setTimeout(() => changed && current() && this.panel.show(WAITING), SLOW_MS),
        setTimeout(() => request.abort(), GIVE_UP_MS),
      ];
      try {
        const reply = await fetch(`${this.url}?${query}`, { signal: request.signal });
        if (!reply.ok) throw new Error(reply.statusText);
        const { display } = await reply.json();
        if (current()) this.panel.show(display);
      } catch (error) {
        if (!current()) return;
        this.panel.show(UNAVAILABLE);
        this.retryAt = Date.now() + RETRY_MS;
      } finally {
        timers.forEach((timer) => clearTimeout(timer));
      }
    }
  }

  /** Does nothing on a page without the marker. */
  function start() {
    const marker = document.querySelector(`input[name="${CONTEXT}[resplan]"]`);
    if (!(marker instanceof HTMLInputElement) || !marker.form) return;
    const fields = new Fields(marker.form, marker);
    const panel = new Panel(marker.closest(`#${CONTEXT}_resplan_wrapper`) || marker, fields);
    const preview = new Preview(marker.dataset.url || DEFAULT_URL, fields, panel);
    let typing = 0;
    marker.form.addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(() => preview.refresh(), TYPING_MS);
    });
    // Dynamic widgets and saved settings change values without an event that reaches us.
    setInterval(() => preview.refresh(), POLL_MS);
    preview.refresh();
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
