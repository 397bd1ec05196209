"use strict";
// A frame's dependency graph as a picture: each job one column right of all that it follows.

const BOX = { width: 136, height: 38, gapX: 48, gapY: 14, margin: 18 };
const NAME_LENGTH = 18;

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Why an edge or arrow is there, in words. */
function reasonOf(table, row) {
  const container = labels[table.container[row]];
  return REASONS[table.why[row]] + (container ? `: ${container.name}  ${container.at}` : "");
}

/** The corner of each node. Nodes come in scheduling order, so an arrow back is between groups. */
function layOut(count, frameArrows) {
  const sources = Array.from({ length: count }, () => []);
  for (const arrow of frameArrows) {
    if (arrows.from[arrow] < arrows.to[arrow]) sources[arrows.to[arrow]].push(arrows.from[arrow]);
  }
  const [cells, taken] = [[], new Set()];
  for (const from of sources) {
    const column = Math.max(0, ...from.map((node) => cells[node].column + 1));
    let row = cells[from.find((node) => cells[node].column === column - 1)]?.row ?? 0;
    while (taken.has(`${column} ${row}`)) row++;
    taken.add(`${column} ${row}`);
    cells.push({ column, row });
  }
  return cells.map(({ column, row }) => ({
    x: BOX.margin + column * (BOX.width + BOX.gapX),
    y: BOX.margin + row * (BOX.height + BOX.gapY),
  }));
}

function arrowPath(from, to) {
  const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
  const bend = BOX.gapX / 2;
  if (x2 > x1 && x2 - x1 <= BOX.gapX) return `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`;
  // A longer one runs in the gap above its source's row, clear of the boxes between.
  const gap = from.y - BOX.gapY / 2;
  return `M${x1} ${y1}C${x1 + bend} ${y1} ${x1} ${gap} ${x1 + bend} ${gap}H${x2 - bend}C${x2 - bend / 2} ${gap} ${x2 - bend} ${y2} ${x2} ${y2}`;
}

function drawGraph(frame, search, onPick) {
  const [frameNodes, frameArrows] = [part(frameTable.nodesEnd, frame), part(frameTable.arrowsEnd, frame)];
  const corners = layOut(frameNodes.length, frameArrows);

  const lines = frameArrows.map((arrow) => {
    const d = arrowPath(corners[arrows.from[arrow]], corners[arrows.to[arrow]]);
    const style = arrows.why[arrow] === SCHEDULES ? "arrow schedules" : "arrow";
    return svg("g", { class: style }, svg("title", {}, reasonOf(arrows, arrow)), svg("path", { d }));
  });
  const boxes = frameNodes.map((node, index) => {
    const { name, at } = labels[nodes.label[node]];
    const calls = nodes.calls[node] > 1 ? ` in ${formatCount(nodes.calls[node])} calls` : "";
    const box = svg(
      "g",
      { class: nodes.critical[node] ? "node critical" : "node", role: "button", tabindex: 0, transform: `translate(${corners[index].x} ${corners[index].y})` },
      svg("title", {}, `${name}\n${at}`),
      svg("rect", { width: BOX.width, height: BOX.height, rx: 4 }),
      svg("text", { x: 8, y: 16 }, name.length > NAME_LENGTH ? `${name.slice(0, NAME_LENGTH - 1)}…` : name),
      svg("text", { x: 8, y: 31, class: "faint" }, formatTime(nodes.work[node]) + calls),
    );
    box.onclick = () => onPick(nodes.job[node]);
    onKeys(box, { Enter: box.onclick });
    if (search.text) box.classList.add(search.matches({ name, at }) ? "hit" : "miss");
    return box;
  });

  const head = { id: "head", markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 8, refY: 4, orient: "auto" };
  const width = Math.max(0, ...corners.map(({ x }) => x + BOX.width + BOX.gapX));
  const height = Math.max(0, ...corners.map(({ y }) => y + BOX.height + BOX.margin));
  return svg("svg", { width, height }, svg("marker", head, svg("path", { d: "M0 0l8 4l-8 4z" })), ...lines, ...boxes);
}
