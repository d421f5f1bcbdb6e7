// Steps through one failure. tools/classroom/learn/story.py puts this and the story into one page.
"use strict";
/* global say, hasWords, make, part, button, fill, onKeys, startPage, stateAfter, showScene, stepRow, reveal */

/**
 * @typedef {object} Story
 * @property {string} title
 * @property {string} promise the one that an answer broke, or "" for a program
 * @property {string} kind
 * @property {string} message
 * @property {string} replay
 * @property {string[]} threads
 * @property {string[]} own the names of the learner's variables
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
  const countsOf = (/** @type {(step: Step) => unknown} */ isWanted) =>
    steps.flatMap((step, index) => (isWanted(step) ? [index + 1] : []));
  const marked = countsOf((step) => step.marked);
  let at = 0; // how many steps have been taken
  let file = story.sources[0][0];

  /** @param {number} count */
  function goTo(count) {
    at = count;
    const step = steps[at - 1];
    if (step?.folded) { // A fold opens when the reader goes into it.
      for (let index = at - 1; steps[index]?.folded; --index) steps[index].folded = false;
      for (let index = at; steps[index]?.folded; ++index) steps[index].folded = false;
    }
    if (step && sources.has(step.file)) file = step.file;
    redraw();
    part("code").scrollIntoView({ block: "nearest" });
  }

  /** The last marked step, seen from the learner's file if any of them is there. */
  function goToCause() {
    goTo(marked[marked.length - 1] || steps.length);
    const own = marked.filter((count) => steps[count - 1].own).pop();
    if (!own || !sources.has(steps[own - 1].file)) return;
    file = steps[own - 1].file;
    redraw();
  }

  function drawControls() {
    const to = (/** @type {number | undefined} */ count) =>
      (count === undefined || count === at ? null : () => goTo(count));
    const stops = [0, ...countsOf((step) => !step.folded)];
    const forward = button("forward", say("forward"), to(stops.find((count) => count > at)));
    forward.classList.add("primary");
    fill("tools", button("first", say("first"), to(0)),
      button("back", say("back"), to(stops.filter((count) => count < at).pop())),
      forward, button("last", say("last"), to(steps.length)), button("jump", say("jump"), goToCause));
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

  /** The marked steps are always listed, however far apart they are. */
  function drawCause() {
    fill("cause-title", marked.length ? say("cause") : "");
    fill("cause", ...marked.map((count) => {
      const step = steps[count - 1];
      const link = button(`cause-${count}`, "", () => goTo(count));
      const why = (hasWords(`why_${step.reason}`) && say(`why_${step.reason}`)) || step.why;
      link.append(...stepRow(step, count, story.threads, file, why ? make("em", why) : ""));
      link.setAttribute("aria-current", `${count === at}`);
      return make("li", link);
    }));
    if (marked.includes(at)) reveal(part("cause"), part(`cause-${at}`));
  }

  function draw() {
    const kind = say(hasWords(`kind_${story.kind}`) ? `kind_${story.kind}` : "failure");
    document.title = `${story.title}: ${kind}`;
    fill("name", story.title);
    fill("brief",
      make("div", make("h1", kind), make("p", story.promise && say("brokePromise", { promise: story.promise }))),
      make("pre.message", story.message));
    fill("omitted", story.omitted ? say("omitted") : "");
    fill("footer", make("p", make("span.keys", say("storyKeys"), " "), say("storyLegend")),
      story.replay ? make("p", say("replay"), make("code", story.replay)) : "");
    drawControls();
    drawCause();

    const taken = steps.slice(0, at);
    const inFile = (/** @type {Step} */ step) => step.file === file;
    const wrong = taken.filter((step) => step.marked && inFile(step));
    const focus = (marked.includes(at) && wrong[wrong.length - 1]) || taken.filter(inFile).pop() ||
      steps.find(inFile) || story.ends.find(inFile);
    showScene({
      threads: story.threads, state: stateAfter(story.threads.length, steps, at, story.ends), own: story.own,
      steps: taken, fresh: Math.min(at, 1), file, source: sources.get(file) || "", firstLine: 1, added: [],
      wrong: wrong.map((step) => step.line), focus: focus ? focus.line : 0,
      next: [], controls: () => [], goTo,
    });
  }

  const redraw = startPage(draw);
  const keys = new Map([["arrowleft", "back"], ["arrowright", "forward"], ["home", "first"],
    ["end", "last"], ["w", "jump"]]);
  onKeys((key) => keys.get(key));
  const slider = /** @type {HTMLInputElement} */ (part("slider"));
  slider.oninput = () => goTo(slider.valueAsNumber);
  goTo(countsOf((step) => step.own && !step.folded)[0] || 0); // Before that, the test sets things up.
  scrollTo(0, 0);
})();
