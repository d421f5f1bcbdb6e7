// Steps through one failure. tools/classroom/learn/story.py puts this and the story into one page.
"use strict";
/* global say, hasWords, make, part, button, fill, onKeys, startPage, stateAfter, showScene */

/**
 * @typedef {object} Story
 * @property {string} title
 * @property {string} promise the one that an answer broke, or "" for a program
 * @property {string} kind
 * @property {string} message
 * @property {string} replay
 * @property {string[]} threads
 * @property {boolean} omitted
 * @property {Step[]} steps
 * @property {Step[]} ends
 * @property {[string, string][]} sources each file's name and text; the learner's own comes first
 */

(function () {
  /** @type {Story} */
  const story = JSON.parse(part("story").textContent || "");
  const { steps } = story;
  const sources = new Map(story.sources);
  const marked = steps.flatMap((step, index) => (step.marked ? [index + 1] : []));
  const wrongAt = marked.length ? marked[marked.length - 1] : steps.length;
  // Where no step is to blame, as in a deadlock, the threads' last places are what went wrong.
  const blamed = story.ends.filter((end) => ["deadlock", "leak"].includes(story.kind) || end.action === "running");
  let at = 0; // how many steps have been taken
  let file = story.sources[0][0];
  const isOwn = (/** @type {Step} */ step) => step.file === story.sources[0][0];
  const isBlamedOnPlaces = () => at === steps.length && !marked.length;

  /** @param {number} count */
  function goTo(count) {
    at = count;
    const place = (isBlamedOnPlaces() && (blamed.find(isOwn) || blamed[0])) || steps[at - 1];
    if (place && sources.has(place.file)) file = place.file;
    redraw();
    part("code").scrollIntoView({ block: "nearest" });
  }

  function drawControls() {
    const to = (/** @type {number} */ count) =>
      (count < 0 || count > steps.length || count === at ? null : () => goTo(count));
    const forward = button("forward", say("forward"), to(at + 1));
    forward.classList.add("primary");
    fill("tools", button("first", say("first"), to(0)), button("back", say("back"), to(at - 1)),
      forward, button("last", say("last"), to(steps.length)),
      button("jump", say("jump"), () => goTo(wrongAt)));
    Object.assign(part("slider"), { max: steps.length, value: at });
    fill("position", say("position", { at, count: steps.length }));
    fill("files", ...[...sources.keys()].map((name, index) => {
      const tab = button(`file-${index}`, name.split("/").pop() || name, () => {
        file = name;
        redraw();
      });
      tab.title = name;
      tab.setAttribute("aria-pressed", `${name === file}`);
      return tab;
    }));
  }

  function draw() {
    const kind = say(hasWords(`kind_${story.kind}`) ? `kind_${story.kind}` : "failure");
    document.title = `${story.title}: ${kind}`;
    fill("name", story.title);
    fill("brief",
      make("div", make("h1", kind), make("p", story.promise && say("brokePromise", { promise: story.promise }))),
      make("pre.message", story.message));
    fill("legend", say("storyLegend"));
    fill("omitted", story.omitted ? say("omitted") : "");
    fill("footer", make("p.keys", say("storyKeys")),
      story.replay ? make("p", say("replay"), make("code", story.replay)) : "");
    drawControls();

    const taken = steps.slice(0, at);
    const state = stateAfter(story.threads.length, steps, at, story.ends);
    const inFile = (/** @type {Step} */ step) => step.file === file;
    const wrong = isBlamedOnPlaces() ? blamed : taken.filter((step) => step.marked);
    const focus = (isBlamedOnPlaces() ? blamed : []).find(inFile) || taken.filter(inFile).pop() ||
      steps.find(inFile) || story.ends.find(inFile);
    showScene({
      threads: story.threads, state, steps: taken, fresh: Math.min(at, 1), file,
      source: sources.get(file) || "", firstLine: 1, added: [],
      wrong: wrong.filter(inFile).map((step) => step.line), focus: focus ? focus.line : 0,
      next: [], controls: () => [], goTo,
    });
  }

  const redraw = startPage(draw);
  const keys = new Map([["arrowleft", "back"], ["arrowright", "forward"], ["home", "first"],
    ["end", "last"], ["w", "jump"]]);
  onKeys((key) => keys.get(key));
  const slider = /** @type {HTMLInputElement} */ (part("slider"));
  slider.oninput = () => goTo(slider.valueAsNumber);
  goTo(steps.findIndex(isOwn) + 1); // What comes before that is the test setting things up.
  scrollTo(0, 0);
})();
