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
   * @property {Record<string, string>} [readings] by field, how its value was read
   * @property {Record<string, string>} [titles] by field, what the messages call it
   *
   * @typedef {object} Answer
   * @property {string} status
   * @property {Display} display
   * @property {string | null} [policy] null for the built-in one
   * @property {string} [cluster]
   * @property {string[] | null} [native]
   * @property {Record<string, {options?: Choice[]}> | null} [limits]
   * @property {Record<string, Record<string, string>>} [aliases]
   *
   * @typedef {{label: string, value: string}} Choice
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
  const TOUCH_PX = 44;
  const MOST_OF_SCREEN = 0.45;
  /** OnDemand's own fields that become options of sbatch, with the field that each stands for. */
  const SHAPING = {
    auto_cores: "tasks", bc_num_slots: "nodes", auto_queues: "queue", bc_queue: "queue",
  };

  /** @type {Display} */
  const WAITING = { title: "Working out what your job gets\u2026", figures: [], messages: [] };
  /** @type {Display} */
  const UNAVAILABLE = {
    title: "Preview unavailable",
    figures: [],
    messages: [{
      level: "warning",
      text: "You can still launch, but with the app's own options. They may leave out some of " +
        "your choices, such as the node type.",
    }],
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
   * @param {Element} marker
   * @param {string} name
   * @returns {string[]} the words of its data-NAME attribute
   */
  function listed(marker, name) {
    return (marker.getAttribute(`data-${name}`) || "").match(/\w+/g) || [];
  }

  /**
   * What OnDemand has put around a control: one element, or from 4.1 two.
   * @param {Control} control
   * @returns {Element[]}
   */
  function wrappers(control) {
    return [".form-group, .mb-3", `[id^=${CONTEXT}_][id$=_wrapper]`]
      .flatMap((selector) => control.closest(selector) || [])
      .filter((wrapper) => !wrapper.contains(control.form));
  }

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

  /** The app's fields that the marker maps, by resplan's names. */
  class Fields {
    /**
     * @param {HTMLFormElement} form
     * @param {Element} marker
     */
    constructor(form, marker) {
      this.form = form;
      this.marker = marker;
      this.mapped = attributes(marker, "field");
      this.fixed = attributes(marker, "fixed");
      const inputs = Array.from(this.mapped.keys()).flatMap((field) => this.controls(field));
      this.required = new Set(inputs.filter(({ required }) => required));
      // A number field drops keys unseen, so that "1,5" is 15. As text it shows what was typed,
      // and complaint() holds it to a number field's rules.
      this.numbers = new Set(inputs.filter(({ type }) => type === "number"));
      for (const input of this.numbers) {
        input.setAttribute("type", "text");
        input.inputMode = "decimal";
      }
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
      return this.hidden(field) && !["cluster", ...listed(this.marker, "keep-hidden")]
        .includes(field);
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

    /** @returns {Message[]} what is wrong with the marker */
    mistakes() {
      const unknown = this.marker.getAttributeNames().filter((name) =>
        /^data-(?!field-|fixed-|(url|choices|keep-hidden)$)/.test(name));
      const absent = Array.from(this.mapped).filter(([field]) =>
        this.controls(field).length === 0 && !this.fixed.has(field));
      const unmapped = [...listed(this.marker, "choices"), ...listed(this.marker, "keep-hidden")]
        .filter((field) => !this.mapped.has(field));
      const overridden = Object.entries(SHAPING).filter(([id, field]) =>
        this.named(id).length > 0 && this.mapped.get(field) !== id);
      return [
        ...unknown.map((name) => `${name.slice("data-".length).replace(/-/g, "_")} is not a key. ` +
          "Use field_NAME, fixed_NAME, choices, keep_hidden or url."),
        ...absent.map(([field, id]) => `field_${field} names '${id}', which is not on the page. ` +
          `Correct it, or use fixed_${field}.`),
        ...unmapped.map((field) => `'${field}' is listed, but there is no field_${field}.`),
        ...overridden.map(([id, field]) => `${id} sets the job's ${field}. ` +
          `Map it with field_${field}: ${id}.`),
      ].map((text) => ({ level: "warning", text: `For the app's author: in form.yml, ${text}` }));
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
      trial.value = text.trim();
      return trial.value === text.trim() ? trial.validationMessage :
        `'${text}' is not a plain number. Type only digits, with a point for any decimals.`;
    }

    /**
     * Has the browser stop Launch at each visible field that is at fault.
     * @param {Message[]} bad resplan's messages about bad values
     * @returns {Message[]} the faults that the page itself has found
     */
    validate(bad) {
      return this.present().flatMap((field) => {
        const hidden = this.hidden(field);
        const told = bad.find((message) => message.field === field);
        const complaints = this.controls(field).map((control) => {
          if (this.required.has(control)) control.required = !hidden;
          control.setCustomValidity("");
          if (hidden) return "";
          const own = control instanceof HTMLInputElement && this.numbers.has(control) ?
            this.complaint(control, control.value) : control.validationMessage;
          control.setCustomValidity(own || (told ? told.text : ""));
          return own;
        });
        const text = `${this.label(field) || field}: ${complaints.find(Boolean)}`;
        return complaints.some(Boolean) ? [{ level: "error", field, text }] : [];
      });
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
      return !control.readOnly && !this.complaint(control, value);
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
        return [field, [value, ...own].find((each) => !this.hidden(field) &&
          this.controls(field).some((control) => this.takes(control, each)))];
      });
      return entries.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) :
        undefined;
    }

    /** @param {Record<string, string>} values */
    fill(values) {
      for (const [field, value] of Object.entries(values)) {
        const control = this.controls(field).find((each) => this.takes(each, value));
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

    /**
     * Makes each text field under `choices` a list of what the cluster has. Its value stays, even
     * one that the cluster lacks: the preview then says so.
     * @param {Record<string, {options?: Choice[]}>} limits
     */
    offer(limits) {
      for (const field of listed(this.marker, "choices")) {
        const [control] = this.controls(field);
        const options = limits[field] && limits[field].options;
        if (!control || !options) continue;
        const { value } = control;
        const blank = { label: control.getAttribute("placeholder") || "", value: "" };
        const choices = [blank, ...options];
        if (!choices.some((each) => each.value === value)) choices.push({ label: value, value });
        const select = this.asSelect(control);
        if (`${Array.from(select.options, (option) => option.value)}` !==
            `${choices.map((choice) => choice.value)}`) {
          select.replaceChildren(...choices.map((each) => new Option(each.label, each.value)));
          select.value = value;
        }
      }
    }

    /**
     * @param {Control} control
     * @returns {HTMLSelectElement} which has taken its place
     */
    asSelect(control) {
      if (control instanceof HTMLSelectElement) return control;
      const select = document.createElement("select");
      for (const { name, value } of Array.from(control.attributes)) {
        if (!["type", "value", "size", "style"].includes(name)) select.setAttribute(name, value);
      }
      select.classList.add("form-select");
      if (this.required.has(control)) this.required.add(select);
      const focused = document.activeElement === control;
      control.replaceWith(select);
      if (focused) select.focus();
      return select;
    }
  }

  /** The box on the page, and what it adds to the fields. */
  class Panel {
    /**
     * @param {Element} place what it is to follow
     * @param {Fields} fields
     */
    constructor(place, fields) {
      this.fields = fields;
      this.shown = "";
      /** @type {Map<string, HTMLElement>} */
      this.readings = new Map();
      this.region = document.createElement("div");
      this.region.id = "resplan-preview";
      this.region.className = "card mb-3 shadow-sm";
      this.region.tabIndex = -1;
      this.region.setAttribute("role", "status");
      this.region.setAttribute("aria-live", "polite");
      // A Content-Security-Policy allows what is set this way.
      Object.assign(this.region.style, { position: "sticky", zIndex: 10, overflowY: "auto" });
      place.after(this.region);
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

    /** Scrolls the field that is being typed in out from under it. */
    uncover() {
      const control = /** @type {Control} */ (document.activeElement);
      if (!control || control.form !== this.fields.form || this.region.contains(control)) return;
      const field = (wrappers(control)[0] || control).getBoundingClientRect();
      const panel = this.region.getBoundingClientRect();
      // Not under a pointer that is about to click, which would then miss.
      if (field.bottom > panel.top && field.top < panel.bottom && !control.matches(":active")) {
        scrollBy(0, field.bottom - panel.top);
      }
    }

    /**
     * @param {Display} display
     * @param {boolean} stale whether it is for values that have changed since
     */
    show(display, stale) {
      // A screen reader would read it all again.
      if (JSON.stringify(display) !== this.shown) {
        this.shown = JSON.stringify(display);
        this.draw(display);
        this.annotate(display);
        this.uncover();
      }
      this.region.setAttribute("aria-busy", `${stale}`);
      for (const part of /** @type {HTMLElement[]} */ (Array.from(this.region.children))) {
        part.style.opacity = stale ? "0.35" : "";
      }
      this.readings.forEach((reading) => reading.classList.toggle("invisible", stale));
      this.region.querySelectorAll("button").forEach((button) => (button.disabled = stale));
    }

    /** @param {Display} display */
    draw({ title, figures, messages }) {
      this.region.textContent = "";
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
        .forEach((message) => this.addMessage(body, message));
    }

    /**
     * @param {Element} parent
     * @param {Message} message
     */
    addMessage(parent, { level, text, action, fields }) {
      const box = add(parent, "div", `text-break ${MESSAGE_CLASSES[level] || ""}`);
      add(box, "div", "", text);
      if (!fields) return;
      const button = add(box, "button", "btn btn-outline-dark mt-2", action);
      button.setAttribute("type", "button");
      button.style.minHeight = `${TOUCH_PX}px`;
      button.addEventListener("click", () => {
        // The button is about to go. In a field, a second Enter would launch the job.
        this.region.focus({ preventScroll: true });
        this.fields.fill(fields);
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
      /** @type {string | null} the query that `answer` is for */
      this.answered = null;
      /** @type {Answer} */
      this.answer = { status: "error", display: WAITING };
      this.freshAt = Date.now();
      this.request = new AbortController();
      this.retryAt = Infinity;
    }

    /** @returns {string} */
    query() {
      return this.fields.query(new FormData(this.fields.form));
    }

    /**
     * What Launch is to check its own answer against, and saved settings show.
     * @param {FormData} data
     * @returns {string}
     */
    receipt(data) {
      const { policy, cluster, native } = this.answer;
      const current = this.fields.query(data) === this.answered;
      return current && policy && native ? `${cluster}: ${native.join(" ")}` : "not previewed";
    }

    /**
     * @param {Message} message
     * @returns {Message} with the form's own labels and values
     */
    reworded({ text, fields, ...rest }) {
      for (const [field, title] of Object.entries(this.answer.display.titles || {})) {
        const label = this.fields.label(field) || title;
        if (rest.field !== field) text = text.split(`'${title}'`).join(`'${label}'`);
        else if (text.startsWith(`${title}: `)) text = label + text.slice(title.length);
      }
      return {
        ...rest, text, fields: fields && this.fields.spell(fields, this.answer.aliases || {}),
      };
    }

    draw() {
      const stale = this.query() !== this.answered;
      if (!stale) this.freshAt = Date.now();
      let display = stale && Date.now() - this.freshAt > SLOW_MS ? WAITING : this.answer.display;
      const messages = display.messages.map((message) => this.reworded(message));
      const faults = this.fields.validate(
        !stale && this.answer.status === "invalid" ? messages : []);
      display = faults.length === 0 ? { ...display, messages } :
        { title: "Check the form", figures: [], messages: faults };
      this.panel.show({ ...display, messages: [...this.fields.mistakes(), ...display.messages] },
        stale && faults.length === 0 && display.title !== WAITING.title);
    }

    /** @returns {Promise<void>} */
    async refresh() {
      this.draw();
      const query = this.query();
      if (query === this.asked && Date.now() < this.retryAt) return;
      this.asked = query;
      this.retryAt = Infinity;
      this.request.abort();
      const request = new AbortController();
      this.request = request;
      const timer = setTimeout(() => request.abort(), GIVE_UP_MS);
      /** @type {Answer | null} */
      const answer = await fetch(`${this.url}?${query}`, { signal: request.signal })
        .then((reply) => reply.ok ? reply.json() : null).catch(() => null);
      clearTimeout(timer);
      if (this.request !== request) return;
      this.answered = query;
      this.answer = answer && answer.display ? answer : { status: "error", display: UNAVAILABLE };
      if (this.answer !== answer) this.retryAt = Date.now() + RETRY_MS;
      if (this.answer.policy && this.answer.limits) this.fields.offer(this.answer.limits);
      this.draw();
    }
  }

  /**
   * @param {HTMLInputElement} marker
   * @param {HTMLFormElement} form
   */
  function attach(marker, form) {
    const fields = new Fields(form, marker);
    const panel = new Panel(marker.closest(`#${CONTEXT}_resplan_wrapper`) || marker, fields);
    const preview = new Preview(marker.dataset.url || DEFAULT_URL, fields, panel);
    // This comes at Launch, and also whenever the preview reads the form.
    form.addEventListener("formdata", ({ formData }) => {
      fields.blankUnused(formData);
      formData.set(marker.name, preview.receipt(formData));
    });
    let typing = 0;
    form.addEventListener("input", () => {
      preview.draw();
      clearTimeout(typing);
      typing = setTimeout(() => preview.refresh(), TYPING_MS);
    });
    // Before the browser checks the fields. Enter in a field clicks Launch too.
    form.addEventListener("click", () => preview.draw());
    // Dynamic widgets and saved settings change values without an event that reaches us.
    setInterval(() => preview.refresh(), POLL_MS);
    preview.refresh();
  }

  /** The forms behind the saved-settings and relaunch buttons have the marker too, but no field. */
  function start() {
    for (const marker of Array.from(document.getElementsByName(`${CONTEXT}[resplan]`))) {
      if (!(marker instanceof HTMLInputElement) || !marker.form) continue;
      const visible = `[name^="${CONTEXT}["]:not([type=hidden])`;
      if (marker.form.querySelector(visible)) attach(marker, marker.form);
    }
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
