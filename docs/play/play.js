// Plays one puzzle. The address names it, as in index.html#late-add, #late-add/mended or #late-add/zh.
"use strict";
/* global PUZZLES, Language, say, make, part, prose, button, fill, remember, onKeys, startPage */
/* global stateAfter, describe, showScene, wayToBreak, movesTooFar, decidingMove, countOrders, drawMap */
/* global markWon, isWon, drawNavigation, lessonLink, mendedLink, whatIsNext */

/**
 * What the player has done with one form of a puzzle.
 * @typedef {object} Attempt
 * @property {Move[]} taken
 * @property {boolean} hinted
 * @property {boolean} helped "Show me" was pressed since the start, so a win is not the player's own
 */

(function () {
  const MILLISECONDS_A_MOVE = 1100;
  const COACHED = "lost-update";
  /** @type {Map<Graph, Attempt>} */
  const attempts = new Map(PUZZLES.flatMap((some) => [some.broken, some.mended])
    .map((form) => [form, { taken: [], hinted: false, helped: false }]));
  let puzzle = PUZZLES[0];
  let graph = puzzle.broken;
  let timer = 0; // not 0 while "Show me" plays

  const attempt = () => /** @type {Attempt} */ (attempts.get(graph));
  const taken = () => attempt().taken;
  const isMended = () => graph === puzzle.mended;
  const stateIndex = () => (taken().length ? taken()[taken().length - 1][0] : 0);
  const now = () => graph.states[stateIndex()];
  const isOver = () => !now().moves.length || (isMended() && attempt().helped);
  const text = (/** @type {string} */ key) => puzzle.text[Language.now][key];
  const firstStep = (/** @type {Move} */ move) => stepsAt([move[1]])[0];
  const stepsOf = (/** @type {Move[]} */ moves) =>
    stepsAt([...graph.opening, ...moves.flatMap((move) => move.slice(1))]);
  const paragraph = (/** @type {string} */ words) => make("p", ...prose(words));

  /**
   * @param {number[]} indexes
   * @returns {Step[]}
   */
  function stepsAt(indexes) {
    return indexes.map((index) => {
      const [thread, action, object, other, value, line, found] = graph.steps[index];
      return { thread, action, object, other, value, line, found, file: graph.file };
    });
  }

  /**
   * @param {Move[]} moves all of them, from the start
   * @param {boolean} [byShowMe]
   */
  function play(moves, byShowMe = false) {
    clearTimeout(timer);
    attempt().taken = moves;
    attempt().helped = byShowMe || (attempt().helped && moves.length > 0 && !isMended());
    const way = byShowMe ? wayToBreak(graph, stateIndex()) : null;
    timer = way && way.length ? setTimeout(() => play([...moves, way[0]], true), MILLISECONDS_A_MOVE) : 0;
    if (now().failure && !attempt().helped) markWon(puzzle);
    redraw();
    placeFocus();
  }

  function showMe() {
    if (timer) play(taken());
    else play(isMended() || (!isOver() && wayToBreak(graph, stateIndex())) ? taken() : [], true);
  }

  /** An ending takes the focus. Otherwise it stays, or if its element has gone, goes to a thread that can run. */
  function placeFocus() {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const isLost = !focused.offsetParent;
    const target = isOver() ? part("outcome") : isLost ? document.querySelector(".step[aria-disabled=false]") : focused;
    if (!(target instanceof HTMLElement)) return;
    target.focus({ preventScroll: true });
    part("stage").scrollIntoView({ block: "end" }); // If the window is too small, the brief gives way to the code.
    target.scrollIntoView({ block: "nearest" });
  }

  function howFarBack() {
    const count = movesTooFar(graph, taken());
    return count ? say(count === 1 ? "undoOnce" : "undoMore", { count }) : "";
  }

  /** The hint, or the way on from a puzzle that is won, or in the first puzzle what to press next. */
  function advice() {
    const { hinted } = attempt();
    if (isMended() || isOver()) return [];
    if (!hinted && isWon(puzzle)) return taken().length ? [] : [say("wonBefore"), " ", ...whatIsNext(puzzle, "onward")];
    if (!hinted && puzzle.id !== COACHED) return [];
    if (howFarBack()) return [`${say("tooLate")} ${howFarBack()}`];
    return prose(hinted ? text("hint") : say(["coachFirst", "coachSecond"][taken().length] || "coachRest"));
  }

  /** @param {number} thread */
  function controls(thread) {
    const moves = now().moves.filter((move) => firstStep(move).thread === thread);
    // A thread has several moves when its notify_one could wake any of several others.
    return (moves.length ? moves : [null]).map((move, index) => {
      const label = move && moves.length > 1 ?
        say("stepAndWake", { other: puzzle.threads[firstStep(move).other] }) : say("step");
      const control = button(`step-${thread}${index ? `-${index}` : ""}`, label,
        move && (() => {
          control.focus({ preventScroll: true }); // Also when a number key has pressed it.
          play([...taken(), move]);
        }));
      control.classList.add("step");
      control.setAttribute("aria-label", `${puzzle.threads[thread]}: ${label}`);
      return control;
    });
  }

  /**
   * @param {Step[]} steps
   * @param {Step | undefined} failed where an assert failed
   */
  function outcome(steps, failed) {
    const verdict = (/** @type {string} */ key, /** @type {HTMLElement[]} */ ...more) =>
      make("div", Object.assign(make("h2", say(key)), { id: "verdict" }),
        make("p", make("b", "“", ...prose(text("promise")), "”")), ...more);
    if (isMended()) {
      return [verdict("safe"), paragraph(text("mend")),
        make("p.ways", lessonLink(puzzle), ...whatIsNext(puzzle, "onward"))];
    }
    if (!now().failure) return [verdict("kept"), paragraph(`${say("keptMore")} ${howFarBack()}`)];
    const at = steps.findIndex((step) => step.marked);
    const decided = at < 0 ? [] : [make("p.decided", say("decided", { number: at + 1 }), " ",
      make("b", puzzle.threads[steps[at].thread]), " ", describe(steps[at], puzzle.threads))];
    const how = failed ? say("byAssert", { line: failed.line }) : say("byDeadlock");
    return [verdict(attempt().helped ? "shown" : "won", ...decided), paragraph(`${how} ${text("why")}`),
      make("p.ways", mendedLink(puzzle), lessonLink(puzzle), ...whatIsNext(puzzle, "next"))];
  }

  function map() {
    const { all, bad } = countOrders(graph);
    const caption = say(isMended() ? "allOrders" : "someOrders",
      { all: all.toLocaleString("en"), bad: bad.toLocaleString("en"), states: graph.states.length });
    return [drawMap(graph, taken()), make("figcaption", make("b", caption), " ", say("map"))];
  }

  function drawWords() {
    document.title = `${text("title")} · ${say("play")}`;
    fill("name", say("play"));
    fill("brief",
      make("div", make("h1", text("title")), isOver() ? "" : lessonLink(puzzle),
        make("p.setting", ...prose(text("setting")))),
      make("p.promise", make("span.eyebrow", say(isMended() ? "tryIt" : "breakIt")),
        make("b", ...prose(text("promise")))));
    fill("legend", say("playLegend"), isMended() ? ` ${say("mendedLegend")}` : "");
    fill("footer", make("p.keys", say("playKeys")),
      paragraph(say("inTerminal", { check: `make check FILE=${graph.file}`, command: puzzle.command })),
      make("p", say("method")));
  }

  function drawTools() {
    const { hinted, helped } = attempt();
    const hint = button("hint", say("hint"), isMended() || isOver() ? null : () => {
      attempt().hinted = !hinted;
      play(taken());
    });
    hint.setAttribute("aria-pressed", `${hinted}`);
    fill("tools", button("undo", say("undo"), taken().length ? () => play(taken().slice(0, -1)) : null),
      button("restart", say("restart"), taken().length || helped ? () => play([]) : null), hint,
      button("show", say(timer ? "stop" : "showMe"), showMe));
    fill("advice", ...advice());
  }

  /**
   * @param {Step[]} steps
   * @param {Step[]} places
   */
  function stateNow(steps, places) {
    const state = stateAfter(puzzle.threads.length, steps, steps.length, places);
    // The globals are shown from the start, in the order of the source.
    const { values, holders } = state;
    Object.assign(state, { values: new Map(), holders: new Map(), conditions: new Set() });
    for (const [kind, name, value] of graph.shared) {
      if (kind === "mutex") state.holders.set(name, holders.get(name) || []);
      else if (kind === "condition_variable") state.conditions.add(name);
      else state.values.set(name, values.get(name) || value);
    }
    const alive = now().moves.length || now().failure ? places : [];
    for (const place of state.places.filter(({ action }) => action !== "unborn")) {
      if (!alive.some(({ thread }) => thread === place.thread)) place.action = "finished";
      else if (now().failure === "assert" && place.action !== "failed") {
        Object.assign(place, { action: "stopped", object: "" });
      }
    }
    return state;
  }

  function draw() {
    document.body.classList.toggle("over", isOver());
    document.body.classList.toggle("started", taken().length > 0);
    drawWords();
    drawNavigation(puzzle, isMended());
    drawTools();

    const steps = stepsOf(taken());
    const places = stepsAt(now().places);
    const deciding = now().failure ? decidingMove(graph, taken()) : -1;
    if (deciding >= 0) steps[stepsOf(taken().slice(0, deciding)).length].marked = true;
    const failed = places.find((place) => place.action === "failed");
    fill("outcome", ...(isOver() ? outcome(steps, failed) : []));
    const isSuccess = isOver() && (isMended() || Boolean(now().failure));
    part("outcome").classList.toggle("success", isSuccess);
    fill("map", ...(isSuccess ? map() : []));

    const last = taken()[taken().length - 1];
    const mover = last && places.find((place) => place.thread === firstStep(last).thread);
    const focus = failed || mover || now().moves.map(firstStep)[0] || places[0];
    showScene({
      threads: puzzle.threads, state: stateNow(steps, places), steps, fresh: last ? last.length - 1 : 0,
      file: graph.file, source: graph.source, firstLine: graph.source.split("\n").indexOf("") + 2,
      added: graph.added, wrong: (failed ? [failed] : now().failure ? places : []).map((place) => place.line),
      focus: focus ? focus.line : 0, next: now().moves.map(firstStep), controls, goTo: null,
    });
  }

  function open() {
    const [id, ...options] = location.hash.slice(1).split("/");
    puzzle = PUZZLES.find((some) => some.id === id) || PUZZLES.find((some) => !isWon(some)) || PUZZLES[0];
    graph = options.includes("mended") ? puzzle.mended : puzzle.broken;
    for (const option of options) if (option === "en" || option === "zh") remember("language", Language.now = option);
    // So Back returns to this very puzzle, and a reload leaves the language to the player.
    history.replaceState(null, "", `#${puzzle.id}${isMended() ? "/mended" : ""}`);
    clearTimeout(timer);
    timer = 0;
    redraw();
    scrollTo(0, 0);
  }

  const redraw = startPage(draw);
  const keys = new Map([["u", "undo"], ["r", "restart"], ["h", "hint"], ["s", "show"], ["n", "onward"],
    ["l", "lesson"]]);
  onKeys((key) => (/^\d$/.test(key) ? `step-${key}` : keys.get(key)));
  addEventListener("hashchange", () => {
    open();
    placeFocus();
  });
  open();
})();
