// One choice of light or dark for both languages and the puzzles. docs/play/page.js has the same key.
"use strict";

(function () {
  const KEY = "pool-lessons theme";
  const chosen = localStorage.getItem(KEY);
  const color = { scheme: chosen === "dark" ? "slate" : "default" };
  // This is how the theme stores its own choice, which it reads next.
  if (chosen) Reflect.get(window, "__md_set")("__palette", { index: Number(chosen === "dark"), color });

  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.name !== "__palette") return;
    localStorage.setItem(KEY, target.dataset.mdColorScheme === "slate" ? "dark" : "light");
  });
})();
