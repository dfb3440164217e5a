// SPDX-License-Identifier: GPL-2.0-or-later
// Lets a launch through only for values that have been previewed. One that comes sooner waits for
// their preview. It then goes ahead, unless that has a notice which the user has not had to read.

/** Enter or a double click can follow a notice so closely that nobody has read it. */
const READING_MS = 500;

export class Launch {
  /**
   * @param {HTMLFormElement} form
   * @param {() => void} refresh has the preview call follow() now, and again with any new answer
   */
  constructor(form, refresh) {
    this.form = form;
    /** @type {Map<string, number>} the warnings and redirects on show, with when each came */
    this.notices = new Map();
    this.query = "";
    this.stale = true;
    this.hasty = false;
    this.resuming = false;
    /** @type {{read: string[], button: HTMLElement | null} | null} */
    this.waiting = null;
    /** Whether a launch of these values was stopped. */
    this.stopped = false;
    form.addEventListener("keydown", ({ key }) => (this.hasty = key === "Enter"));
    form.addEventListener("mousedown", ({ detail }) => (this.hasty = detail > 1));
    form.addEventListener("input", () => (this.waiting = null));
    // Before Rails sees it, which would disable the button.
    form.addEventListener("submit", (event) => {
      // The button that saves settings has an address of its own, and starts no job.
      if (this.resuming || event.submitter?.hasAttribute("formaction")) return;
      refresh();
      const read = Array.from(this.notices.keys()).filter((notice) =>
        !this.hasty || Date.now() - Number(this.notices.get(notice)) >= READING_MS);
      this.waiting = this.stale ? { read, button: event.submitter } : null;
      this.stopped = !this.stale && read.length < this.notices.size;
      if (!this.waiting && !this.stopped) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      refresh();
    }, true);
  }

  /**
   * @param {string} query the form's values
   * @param {string[] | null} notices those of their preview, or null until that has come
   */
  follow(query, notices) {
    if (query !== this.query) Object.assign(this, { query, waiting: null, stopped: false });
    this.stale = !notices;
    if (!notices) return;
    this.notices = new Map(notices.map((each) => [each, this.notices.get(each) ?? Date.now()]));
    const { waiting } = this;
    this.waiting = null;
    if (!waiting) return;
    this.stopped = notices.some((notice) => !waiting.read.includes(notice));
    if (this.stopped) return;
    this.resuming = true;
    try {
      this.form.requestSubmit(waiting.button);
    } finally {
      this.resuming = false;
    }
  }
}
