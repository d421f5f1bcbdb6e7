// The viewer: the source with each thread's place in it, the shared state, and the steps so far.
// play.js and story.js decide what it shows.
"use strict";
/* global Language, say, hasWords, make, part, fill, READS, WRITES */
/* exported showScene, stepRow */

/**
 * @typedef {object} Scene
 * @property {string[]} threads their names
 * @property {State} state
 * @property {string[]} [own] the variables to show first, if some are a test's
 * @property {Step[]} steps those that have been taken
 * @property {number} fresh how many of them the last move took
 * @property {string} file the one to show
 * @property {string} source its text
 * @property {number} firstLine the lines before it are left out
 * @property {number[]} added lines to mark with +
 * @property {number[]} wrong lines to mark with ✕
 * @property {number} focus the line to keep in view
 * @property {Step[]} next the steps that can be taken now
 * @property {(thread: number) => HTMLElement[]} controls what to put on a thread's card
 * @property {((count: number) => void) | null} goTo what a click on a step does
 */

const STEPS_LISTED = 300; // More would make each step of a long story slow.
const TOKENS = new RegExp([
  /(\/\/.*)/,
  /("(?:\\.|[^"\\])*"|\b\d[\w.']*|\btrue\b|\bfalse\b)/,
  /\b(assert|auto|bool|break|catch|class|const|constexpr|else|for|if|int|private|public|return|struct|template|throw|try|void|while)\b/,
].map((pattern) => pattern.source).join("|"));

/** @param {string} line */
function coloured(line) {
  // split() gives plain text, then the three groups, and so on.
  const kinds = ["", "comment", "literal", "keyword"];
  return line.split(TOKENS).flatMap((piece, index) => {
    if (!piece) return [];
    return [index % 4 ? make(`span.${kinds[index % 4]}`, piece) : piece];
  });
}

/** @param {Step} place */
function isWaiting(place) {
  return !["ready", "running", "failed", "unborn", "finished"].includes(place.action);
}

/**
 * A thread's number: round if it can run, and hollow and square if it waits.
 * @param {number} thread
 * @param {boolean} [waiting]
 */
function badge(thread, waiting) {
  return make(`span.badge.colour${thread % 6}.${waiting ? "waiting" : ""}`, `${thread}`);
}

/**
 * @param {Step} step
 * @param {string[]} threads
 */
function describe(step, threads) {
  let key = step.weakness || step.action;
  if (key === "notify_one" ? step.other < 0 : key === "notify_all" && !step.value) {
    key = "notifyNobody";
  }
  if (READS.includes(key) && !step.value) key = "readUnseen";
  if (WRITES.includes(key) && !step.value) key = "writeUnseen";
  if (key === "update" && step.found) key = "updateFound";
  if (key === "waits_futex" || key === "futex_wait") key = step.object ? "waitsOn" : "waits_futex";
  if (key !== "print" && step.text && (Language.now === "en" || !hasWords(key))) return step.text;
  const { value, found = "", newer = "" } = step;
  return say(key, { object: step.object || say("unnamed"), value, found, newer, other: threads[step.other] });
}

/**
 * @param {Step} step
 * @param {string} file the one that is shown, which needs no name
 */
function where(step, file) {
  if (!step.line) return make("span.where");
  const place = make("span.where", step.file === file ? say("line", { line: step.line }) :
    `${step.file.split("/").pop()}:${step.line}`);
  place.title = [step.file, step.inside].filter(Boolean).join(" → ");
  return place;
}

/**
 * Scrolls a pane, and not the page, until `element` can be seen.
 * @param {HTMLElement} pane
 * @param {HTMLElement} element
 */
function reveal(pane, element) {
  const top = element.offsetTop - pane.scrollTop;
  if (top >= 0 && top + element.offsetHeight <= pane.clientHeight) return;
  pane.scrollTop = element.offsetTop - (pane.clientHeight - element.offsetHeight) / 2;
}

/** @param {Scene} scene */
function showSource(scene) {
  const here = scene.state.places.filter(
    (place) => place.file === scene.file && !["unborn", "finished"].includes(place.action));
  const lines = scene.source.replace(/\s+$/, "").split(/\r?\n/);
  const rows = document.createDocumentFragment();
  for (let number = scene.firstLine; number <= lines.length; ++number) {
    const places = here.filter((place) => place.line === number);
    const marks = places.slice(0, places.length > 3 ? 2 : 3).map((place) => badge(place.thread, isWaiting(place)));
    const wrong = scene.wrong.includes(number);
    const added = scene.added.includes(number);
    const row = make("div.row", make("span.marks", ...marks, places.length > 3 ? make("small", `+${places.length - 2}`) : ""),
      make("span.number", `${number}`), make("span.sign", wrong ? "✕" : added ? "+" : ""),
      make("code", ...coloured(lines[number - 1])));
    row.id = `line-${number}`;
    row.classList.toggle("here", places.length > 0);
    row.classList.toggle("moved", number === scene.focus && places.length > 0);
    row.classList.toggle("added", added);
    row.classList.toggle("wrong", wrong);
    rows.append(row);
  }
  fill("source", scene.source ? rows : make("p.aside", say("noSource")));
  if (part(`line-${scene.focus}`)) reveal(part("source"), part(`line-${scene.focus}`));
}

/** @param {Scene} scene */
function showThreads({ threads, state, controls, file, steps, next }) {
  const cards = state.places.map((place) => {
    const held = [...state.holders.keys()].filter(
      (mutex) => (state.holders.get(mutex) || []).includes(place.thread));
    const gone = ["unborn", "finished"].includes(place.action);
    const coming = next.filter((step) => step.thread === place.thread);
    const facts = [coming.length === 1 ? say("next", { step: describe(coming[0], threads) }) :
      describe({ ...place, text: hasWords(place.action) ? "" : place.text }, threads)];
    if (held.length && !coming.length) facts.push(say("holds", { object: held.join(", ") }));
    return make(`li.thread.colour${place.thread % 6}.${gone ? "gone" : ""}`,
      make("span.who", badge(place.thread, isWaiting(place)), make("b", threads[place.thread])),
      make("span.doing", facts.join(" · ")), gone ? "" : where(place, file),
      make("span.controls", ...controls(place.thread)));
  });
  fill("threads", ...cards);
  const moved = steps.length ? cards[steps[steps.length - 1].thread] : null;
  if (!moved) return;
  moved.classList.add("moved");
  reveal(part("threads"), moved);
}

/** @param {Scene} scene */
function showShared({ threads, state, steps, fresh, own }) {
  const touched = steps.slice(steps.length - fresh).map((step) => step.object);
  const names = (/** @type {number[]} */ some) => [...new Set(some)].map((thread) => threads[thread]).join(", ");
  const waitersOf = (/** @type {string} */ object) => names(state.places
    .filter((place) => isWaiting(place) && place.object === object).map((place) => place.thread));
  const isOwn = (/** @type {string} */ name) => !own || own.includes(name);
  /** @type {HTMLElement[][]} the learner's, and then the test's */
  const groups = [[], []];
  /**
   * @param {string} name
   * @param {HTMLElement | null} fact null if it is idle, which only the learner's own need say
   * @param {string} idle
   */
  function add(name, fact, idle) {
    const who = waitersOf(name);
    if (!fact && !who && !(idle && isOwn(name))) return;
    groups[isOwn(name) ? 0 : 1].push(make(`li.${touched.includes(name) ? "fresh" : ""}.${isOwn(name) ? "" : "theirs"}`,
      make("code", name), fact || make("span", who ? "" : idle),
      make(fact ? "span" : "b", who ? say("waiters", { who }) : "")));
  }

  for (const [name, value] of state.values) add(name, value ? make("b.value", value) : null, "");
  for (const [name, holders] of state.holders) {
    add(name, holders.length ? make("b", say("heldBy", { who: names(holders) })) : null, say("unlocked"));
  }
  for (const name of state.conditions) add(name, null, say("noWaiters"));
  const entries = groups.flat();
  fill("shared", ...(entries.length ? entries : [make("li.theirs", say("nothingShared"))]));
  const changed = groups[0].find((item) => item.classList.contains("fresh"));
  if (changed) reveal(part("shared"), changed);
}

/**
 * The parts of a row that tells of a step.
 * @param {Step} step
 * @param {number} number
 * @param {string[]} threads
 * @param {string} file the one that is shown
 * @param {HTMLElement | string} remark
 */
function stepRow(step, number, threads, file, remark) {
  const what = make("span.what", make("b", threads[step.thread] || ""), " ", describe(step, threads));
  if (step.action === "print") what.append(make("samp", step.value));
  if (remark) what.append(" ", remark);
  return [make("span.number", `${number}`), step.thread < 0 ? make("span") : badge(step.thread), what, where(step, file)];
}

/** @param {Scene} scene */
function showSteps({ threads, steps, fresh, file, goTo }) {
  const rows = [];
  let count = steps.length;
  while (count > 0 && rows.length < STEPS_LISTED) {
    const last = count;
    const step = steps[--count];
    while (step.folded && steps[count - 1]?.folded) --count;
    const flag = step.marked ? make("strong.flag", `✕ ${say("wentWrong")}`) : "";
    const row = step.folded ? make("li.aside.fold", say("folded", { count: last - count })) :
      make("li", ...stepRow(step, last, threads, file, flag));
    row.classList.toggle("fresh", count >= steps.length - fresh);
    if (goTo) row.onclick = () => goTo(last);
    rows.push(row);
  }
  fill("steps", count ? make("li.aside.fold", say("earlierSteps")) : "", ...rows.reverse());
  part("steps").scrollTop = part("steps").scrollHeight;
  fill("spoken", steps.slice(steps.length - fresh)
    .map((step) => [threads[step.thread], describe(step, threads), step.action === "print" ? step.value : ""].join(" "))
    .join(". "));
}

/** @param {Scene} scene */
function showScene(scene) {
  showThreads(scene);
  showShared(scene);
  showSteps(scene);
  showSource(scene);
}
