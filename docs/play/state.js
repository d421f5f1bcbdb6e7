// Works out, from the checker's steps, how things stand after some of them.
"use strict";
/* exported READS, WRITES, stateAfter */

/**
 * A step, or where a thread stands, as in the checker's stories: see docs/testing.md.
 * A puzzle's steps have only the first few of these.
 * @typedef {object} Step
 * @property {number} thread
 * @property {string} action
 * @property {string} object
 * @property {number} other
 * @property {string} value
 * @property {string} file
 * @property {number} line
 * @property {string} [found]
 * @property {string} [weakness]
 * @property {string} [newer]
 * @property {string[]} [holds]
 * @property {string} [text]
 * @property {string} [inside]
 * @property {boolean} [own]
 * @property {Record<string, string>} [changes]
 * @property {number[]} [wakes]
 * @property {boolean} [marked]
 * @property {string} [reason]
 * @property {string} [why]
 * @property {boolean} [folded]
 */

/**
 * @typedef {object} State
 * @property {Step[]} places for each thread, where it is and what it is doing
 * @property {Map<string, string>} values each variable's value, or "" if it is not known
 * @property {Map<string, number[]>} holders the threads that hold each mutex
 * @property {Set<string>} conditions
 */

const READS = ["read", "load"];
const WRITES = ["write", "store", "update"];
const TAKES = ["lock", "lock_shared", "wake", "wake_spuriously", "time_out"];

/** @type {Map<string, string>} What a thread is doing after a step, unless it can simply run. */
const LEAVES_IT = new Map([
  ["find_locked", "waits_lock"], ["wait", "waits_condition"], ["begin_join", "waits_join"],
  ["gate_wait", "waits_gate"], ["futex_wait", "waits_futex"], ["sem_wait", "waits_semaphore"],
  ["barrier", "waits_barrier"], ["begin_settle", "settles"], ["sleep", "sleeps"],
  ["finish", "finished"], ["leave_scenario", "finished"],
]);

/** @param {Step} step */
function mutexGivenUp(step) {
  if (step.action === "wait") return step.value;
  return step.action === "unlock" ? step.object : "";
}

/**
 * Whether `step` ends the wait of a thread at `place`.
 * @param {Step} step
 * @param {Step} place
 */
function wakes(step, place) {
  if (step.wakes?.includes(place.thread)) return true;
  if (step.action === "notify_one" || step.action === "start") return step.other === place.thread;
  if (place.action === "waits_join") return step.action === "finish" && step.thread === place.other;
  const wakesAll = ["notify_all", "sem_post"].includes(step.action) || (step.action === "barrier" && step.value === "0");
  return wakesAll && place.action.startsWith("waits") && step.object === place.object;
}

/**
 * Who holds each mutex before steps that have no gap in them. An unlock shows a holder.
 * @param {Step[]} steps those up to the first gap count
 * @param {Step[]} ends
 */
function holdersBefore(steps, ends) {
  /** @type {Map<string, number[]>} */
  const holders = new Map();
  const learn = (/** @type {string} */ mutex, /** @type {number} */ thread) =>
    holders.has(mutex) || holders.set(mutex, thread < 0 ? [] : [thread]);
  for (const step of steps) {
    if (step.action === "gap") return holders;
    if (mutexGivenUp(step)) learn(mutexGivenUp(step), step.thread);
    if (TAKES.includes(step.action)) learn(step.object, -1);
    if (["find_locked", "fail_to_lock"].includes(step.action)) learn(step.object, step.other);
  }
  for (const end of ends) for (const mutex of end.holds || []) learn(mutex, end.thread);
  return holders;
}

/**
 * After a gap in a long story, a thread may have started, or be at its end already.
 * @param {Step[]} places
 * @param {Step[]} steps those after the gap
 * @param {Step[]} ends
 */
function crossGap(places, steps, ends) {
  const movers = new Set(steps.map((step) => step.thread));
  const unborn = new Set(steps.filter((step) => step.action === "start").map((step) => step.other));
  for (const place of places.filter(({ thread }) => !unborn.has(thread))) {
    if (place.action === "unborn") place.action = "ready";
    if (movers.has(place.thread) || steps.some((step) => step.action === "gap")) continue;
    Object.assign(place, { action: "finished" }, ends.find((end) => end.thread === place.thread));
  }
}

/**
 * @param {number} threads
 * @param {Step[]} steps
 * @param {Step[]} ends
 * @returns {State}
 */
function stateBefore(threads, steps, ends) {
  const nowhere = { object: "", other: -1, value: "", file: "", line: 0 };
  const signals = steps.filter((step) => ["wait", "notify_one", "notify_all"].includes(step.action));
  return {
    places: Array.from({ length: threads }, (_, thread) => ({ ...nowhere, thread, action: thread ? "unborn" : "ready" })),
    values: new Map(),
    holders: holdersBefore(steps, ends),
    conditions: new Set(signals.map((step) => step.object)),
  };
}

/**
 * @param {number} threads
 * @param {Step[]} steps
 * @param {number} count how many of them have been taken
 * @param {Step[]} ends where the checker says that the threads are after all of the steps
 */
function stateAfter(threads, steps, count, ends) {
  const state = stateBefore(threads, steps, ends);
  const { places, values } = state;
  steps.slice(0, count).forEach((step, index) => {
    const { action, object, thread } = step;
    // A story says what has changed. In a puzzle, every change is a step.
    const shown = READS.includes(action) || WRITES.includes(action) ? { [object]: step.value } : {};
    for (const [name, value] of Object.entries(step.changes || shown)) values.set(name, value);

    if (action === "gap") {
      state.holders = holdersBefore(steps.slice(index + 1), ends);
      crossGap(places, steps.slice(index + 1), ends);
    }
    if (TAKES.includes(action)) state.holders.get(object)?.push(thread);
    const holders = state.holders.get(mutexGivenUp(step)) || [];
    if (holders.includes(thread)) holders.splice(holders.indexOf(thread), 1);

    if (thread >= 0) {
      const { file, line } = step.line ? step : places[thread];
      places[thread] = { ...step, file, line, text: "", weakness: "", action: LEAVES_IT.get(action) || "ready" };
    }
    for (const place of places) {
      if ((place.thread !== thread || action === "barrier") && wakes(step, place)) place.action = "ready";
    }
  });
  for (const place of places) {
    if (place.action === "waits_lock" && state.holders.get(place.object)?.length === 0) place.action = "ready";
  }
  if (count === steps.length) for (const end of ends) places[end.thread] = { ...end };
  return state;
}
