// The puzzles as a set: which are won, and the links from one to the others and to its lesson.
"use strict";
/* global PUZZLES, Language, say, make, part, prose, fill, recall, remember */
/* exported markWon, isWon, drawNavigation, lessonLink, mendedLink, whatIsNext */

/**
 * @typedef {object} Puzzle
 * @property {string} id
 * @property {string} lesson
 * @property {Record<Language, {title: string, page: string}> | null} reading that lesson, if the course has it
 * @property {string} command
 * @property {string[]} threads
 * @property {Record<Language, Record<string, string>>} text
 * @property {Graph} broken
 * @property {Graph} mended
 */

/** @param {Puzzle} puzzle */
function markWon(puzzle) {
  remember(`won ${puzzle.id}`, "yes");
}

/** @param {Puzzle} puzzle */
function isWon(puzzle) {
  return Boolean(recall(`won ${puzzle.id}`));
}

/**
 * @param {string} id
 * @param {string} href
 * @param {...(Node | string)} label
 */
function link(id, href, ...label) {
  return Object.assign(make("a", ...label), { id, href });
}

/**
 * @param {Puzzle} puzzle
 * @param {boolean} isMended
 */
function drawNavigation(puzzle, isMended) {
  part("puzzles").setAttribute("aria-label", say("puzzles"));
  fill("puzzles", ...PUZZLES.map((some, index) => {
    const item = link(`to-${some.id}`, `#${some.id}`, `${index + 1}`, isWon(some) ? make("span.tick", "✓") : "");
    item.title = some.text[Language.now].title + (isWon(some) ? ` (${say("solved")})` : "");
    item.setAttribute("aria-label", `${index + 1}. ${item.title}`);
    item.setAttribute("aria-current", `${some === puzzle}`);
    return item;
  }));
  const tabs = [link("broken", `#${puzzle.id}`, say("broken")), link("mended", `#${puzzle.id}/mended`, say("mended"))];
  tabs[Number(isMended)].setAttribute("aria-current", "true");
  fill("files", ...tabs);
}

/**
 * In a clone the lesson is a Markdown file. In the book it is a page.
 * @param {Puzzle} puzzle
 */
function lessonLink({ lesson, reading }) {
  if (!reading) return make("span", say("lesson", { lesson }));
  const { title, page } = reading[Language.now];
  const element = link("lesson", page, say("namedLesson", { lesson, title }));
  if (page.endsWith(".md")) element.setAttribute("type", "text/plain"); // Asks to show it, not to save it.
  return element;
}

/** @param {Puzzle} puzzle */
function mendedLink(puzzle) {
  return link("onward", `#${puzzle.id}/mended`, say("toMended"));
}

/**
 * A link to the next puzzle that is not yet won. Once all are, word of that, and simply the next.
 * @param {Puzzle} puzzle
 * @param {string} id the link's
 */
function whatIsNext(puzzle, id) {
  const at = PUZZLES.indexOf(puzzle);
  const isDone = PUZZLES.every(isWon);
  const left = [...PUZZLES.slice(at + 1), ...PUZZLES.slice(0, at)].filter((some) => !isWon(some));
  const next = left[0] || PUZZLES[at + 1];
  return [next ? link(id, `#${next.id}`, say("toNext", { title: next.text[Language.now].title })) : "",
    isDone ? make("span.done", ...prose(say("allWon", { count: PUZZLES.length }))) : ""];
}
