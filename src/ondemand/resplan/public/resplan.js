// SPDX-License-Identifier: GPL-2.0-or-later
// Shows what a job will get while the user fills in an Open OnDemand form. Every figure, word and
// suggestion comes from `resplan form`. docs/ondemand.md says how an app opts in.
(function () {
  "use strict";

  const FIELD = "batch_connect_session_context[";

  /**
   * @param {Element} marker
   * @param {unknown} error why the modules did not load or start
   */
  function apologise(marker, error) {
    console.error("resplan: no preview:", error);
    const notice = document.createElement("div");
    notice.id = "resplan-preview";
    notice.className = "alert alert-warning";
    notice.textContent = "Preview unavailable. Reload the page, or launch without it.";
    (marker.closest("[id$=_resplan_wrapper]") || marker).after(notice);
  }

  /** The forms behind the saved-settings and relaunch buttons have the marker too, but no field. */
  function start() {
    for (const marker of Array.from(document.getElementsByName(`${FIELD}resplan]`))) {
      if (!(marker instanceof HTMLInputElement)) continue;
      const { form } = marker;
      if (!form || !form.querySelector(`[name^="${FIELD}"]:not([type=hidden])`)) continue;
      // Every page of the dashboard has this script, and few of them need the rest. Until that has
      // come, nothing guards the fields or Launch.
      form.setAttribute("inert", "");
      import("./resplan/preview.js").then(({ attach }) => attach(marker, form))
        .catch((error) => apologise(marker, error))
        .finally(() => form.removeAttribute("inert"));
    }
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
