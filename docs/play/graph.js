// A puzzle's graph of states: its ways to a broken promise, and its picture.
"use strict";
/* exported wayToBreak, movesTooFar, decidingMove, countOrders, drawMap */

/**
 * States are listed so that every move leads to a later one. tools/pages/puzzles.py writes them.
 * @typedef {object} Graph
 * @property {string} file
 * @property {string} source
 * @property {number[]} added the lines that the mended form changes
 * @property {[string, string, string][]} shared the kind, name and first value of each global
 * @property {Row[]} steps every step and place, which the rest refer to by index
 * @property {number[]} opening the steps before the first choice
 * @property {{places: number[], moves: Move[], failure?: string}[]} states
 */

/** @typedef {[number, string, string, number, string, number, string]} Row a Step, as play.js unpacks it */
/** @typedef {[number, ...number[]]} Move the state that it leads to, and then its steps */

/**
 * The fewest moves that break the promise, or null if none do.
 * @param {Graph} graph
 * @param {number} from
 */
function wayToBreak(graph, from) {
  /** @type {Map<number, Move[]>} */
  const ways = new Map([[from, []]]);
  for (const [state, way] of ways) {
    if (graph.states[state].failure) return way;
    for (const move of graph.states[state].moves) {
      if (!ways.has(move[0])) ways.set(move[0], [...way, move]);
    }
  }
  return null;
}

/**
 * How many moves to take back before the promise can be broken again.
 * @param {Graph} graph
 * @param {Move[]} taken
 */
function movesTooFar(graph, taken) {
  return taken.filter(([to]) => !wayToBreak(graph, to)).length;
}

/**
 * The index of the move after which every order breaks the promise, or -1 if there is none.
 * @param {Graph} graph
 * @param {Move[]} taken
 */
function decidingMove({ states }, taken) {
  const isLost = states.map((state) => Boolean(state.failure));
  for (let index = states.length - 1; index >= 0; --index) {
    const { moves } = states[index];
    if (moves.length) isLost[index] = moves.every(([to]) => isLost[to]);
  }
  return isLost[0] ? -1 : taken.findIndex(([to]) => isLost[to]);
}

/** @param {Graph} graph */
function countOrders({ states }) {
  const waysTo = states.map((_, index) => Number(index === 0));
  const orders = { all: 0, bad: 0 };
  states.forEach((state, index) => {
    for (const [to] of state.moves) waysTo[to] += waysTo[index];
    if (!state.moves.length) orders.all += waysTo[index];
    if (state.failure) orders.bad += waysTo[index];
  });
  return orders;
}

/**
 * A column for each number of moves. A state stands near the states that lead to it.
 * @param {Graph} graph
 * @param {number} width
 * @param {number} height
 */
function layOut({ states }, width, height) {
  /** @type {{column: number, parents: number[], x: number, y: number}[]} */
  const points = states.map(() => ({ column: 0, parents: [], x: 0, y: 0 }));
  states.forEach((state, index) => state.moves.forEach(([to]) => {
    points[to].column = Math.max(points[to].column, points[index].column + 1);
    points[to].parents.push(index);
  }));
  const columns = Array.from({ length: Math.max(...points.map((point) => point.column)) + 1 },
    (_, column) => points.filter((point) => point.column === column));
  const gap = (height - 20) / Math.max(1, ...columns.map((column) => column.length - 1));
  const pull = (/** @type {{parents: number[]}} */ { parents }) =>
    parents.reduce((sum, parent) => sum + points[parent].y, 0) / parents.length;
  columns.forEach((column, x) => column.sort((a, b) => pull(a) - pull(b)).forEach((point, y) => {
    point.x = 10 + x * (width - 20) / (columns.length - 1);
    point.y = height / 2 + (y - (column.length - 1) / 2) * gap;
  }));
  return points;
}

/**
 * @param {Graph} graph
 * @param {Move[]} taken
 */
function drawMap(graph, taken) {
  const svg = (/** @type {string} */ tag, /** @type {Record<string, string>} */ attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const [width, height] = [480, graph.states.length > 60 ? 170 : 110];
  const at = layOut(graph, width, height).map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  const paths = { moves: "", yours: `M${at[0]}`, kept: "", broken: "" };
  graph.states.forEach((state, index) => {
    for (const [to] of state.moves) paths.moves += `M${at[index]}L${at[to]}`;
    if (state.failure) paths.broken += `M${at[index]}m-4-4l8 8m0-8l-8 8`;
    else if (!state.moves.length) paths.kept += `M${at[index]}m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0`;
  });
  for (const [to] of taken) paths.yours += `L${at[to]}`;
  const map = svg("svg", { "viewBox": `0 0 ${width} ${height}`, "aria-hidden": "true" });
  map.append(...Object.entries(paths).map(([name, d]) => svg("path", { class: name, d })));
  return map;
}
