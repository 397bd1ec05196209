"use strict";
// The two scrolling lists. Only the rows in view exist as elements.

const ROW_HEIGHT = 20;
const LANE_WIDTH = 9;
/** The lines kept above a row that is jumped to. */
const CONTEXT_LINES = 3;

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

class Scroller {
  /** `drawLines(first, end)` returns the elements for those lines. */
  constructor(box, drawLines) {
    this.box = box;
    this.drawLines = drawLines;
    this.sheet = box.appendChild(element("div", "sheet"));
    this.count = 0;
    box.addEventListener("scroll", () => this.draw(true));
    new ResizeObserver(() => this.draw(true)).observe(box);
  }

  get pageLines() {
    return Math.floor(this.box.clientHeight / ROW_HEIGHT);
  }

  setCount(count) {
    this.count = count;
    this.sheet.style.height = `${count * ROW_HEIGHT}px`;
  }

  /** A selection lasts only as long as the elements at its ends, so scrolling keeps those. */
  draw(keepsSelection = false) {
    const first = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    const end = Math.min(this.count, first + this.pageLines + 2);
    const fresh = first < end ? this.drawLines(first, end) : [];
    const kept = keepsSelection ? [...new Set(this.selectedRows)] : [];
    const top = (child) => parseInt(child.style.top || "-1");
    [...this.sheet.children].filter((child) => !kept.includes(child)).forEach((child) => child.remove());
    for (const child of fresh.filter((child) => !kept.some((row) => top(row) === top(child)))) {
      this.sheet.insertBefore(child, kept.find((row) => top(row) > top(child)) ?? null);
    }
  }

  /** The first and the last row of the browser's selection, or none. */
  get selectedRows() {
    const selection = getSelection();
    const rows = [...this.sheet.querySelectorAll(".row")].filter((row) => !selection.isCollapsed && selection.containsNode(row, true));
    return rows.length > 0 ? [rows[0], rows.at(-1)] : [];
  }

  /** Scrolls to `line` if it is out of view: just far enough, or else so that it is near the top. */
  reveal(line, isStep) {
    const top = line * ROW_HEIGHT;
    const least = top + ROW_HEIGHT - this.box.clientHeight;
    const nearest = Math.min(Math.max(this.box.scrollTop, least), top);
    if (nearest !== this.box.scrollTop) this.box.scrollTop = isStep ? nearest : top - CONTEXT_LINES * ROW_HEIGHT;
    this.draw();
  }

  static rows(first, end, fill) {
    return Array.from({ length: end - first }, (_, offset) => {
      const row = element("div", "row");
      row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
      fill(row, first + offset);
      return row;
    });
  }
}

class CodeView {
  /** The hits in the listing, by their row. */
  marks = new Map();
  currentHit = null;
  litRegister = null;

  constructor(box) {
    this.scroller = new Scroller(box, (first, end) => [
      this.drawArrows(first, end),
      ...Scroller.rows(first, end, (row, line) => this.drawRow(row, this.visible[line])),
    ]);
  }

  show(listing) {
    this.listing = listing;
    this.marks = new Map();
    if (this.#isAllSelected) getSelection().removeAllRanges();
    this.folded = new Set(listing.rows.flatMap((row, index) => (row.isCold ? [index] : [])));
    this.lanes = listing.arrows.reduce((lanes, arrow) => Math.max(lanes, (arrow.lane ?? 0) + 1), 0);
    this.addressWidth = (listing.rows.at(-1).address ?? "").length + 2;
    this.scroller.box.style.setProperty("--address", `${this.addressWidth}ch`);
    this.scroller.box.style.setProperty("--arrows", `${(this.lanes + 2) * LANE_WIDTH}px`);
    this.cursor = listing.hotRow;
    this.layOut();
    this.scroller.box.scrollTo(0, (this.lineOf[this.cursor] - CONTEXT_LINES) * ROW_HEIGHT);
    this.scroller.draw();
  }

  /** Works out which row each line shows, and which line stands for each row. */
  layOut() {
    this.visible = [];
    this.lineOf = this.listing.rows.map(({ head }, index) => {
      if (head === index || !this.folded.has(head)) this.visible.push(index);
      return this.visible.length - 1;
    });
    this.scroller.setCount(this.visible.length);
  }

  goTo(row, isStep = false) {
    const { head } = this.listing.rows[row];
    if (head !== row && this.folded.delete(head)) this.layOut();
    this.cursor = row;
    this.scroller.reveal(this.lineOf[row], isStep);
  }

  step(lines) {
    const line = Math.max(0, Math.min(this.visible.length - 1, this.lineOf[this.cursor] + lines));
    this.goTo(this.visible[line], true);
  }

  stepLoop(direction) {
    const starts = [...this.listing.rows.keys()].filter((row) => this.listing.rows[row].isLoop);
    const row = direction > 0 ? starts.find((row) => row > this.cursor) : starts.findLast((row) => row < this.cursor);
    if (row !== undefined) this.goTo(row);
  }

  lightNextRegister() {
    const registers = [...new Set(this.listing.rows[this.cursor].tokens.flatMap(([, , register]) => register ?? []))];
    this.litRegister = registers[registers.indexOf(this.litRegister) + 1] ?? null;
    this.scroller.draw();
  }

  mark(hits) {
    this.marks = Map.groupBy(hits.filter((hit) => hit.listing === this.listing.index), (hit) => hit.row);
    this.scroller.draw();
  }

  isHead(row) {
    return this.listing.rows[row + 1]?.head === row;
  }

  toggleFold() {
    const { head } = this.listing.rows[this.cursor];
    if (!this.isHead(head)) return;
    if (!this.folded.delete(head)) this.folded.add(head);
    this.layOut();
    this.goTo(head);
  }

  drawRow(box, index) {
    const row = this.listing.rows[index];
    const hits = this.marks.get(index) ?? [];
    const isLink = row.toRow !== undefined || row.toFunction !== undefined;
    box.dataset.row = index;
    box.classList.toggle("current", index === this.cursor);
    box.classList.toggle("folded", this.folded.has(index));

    let offset = 0;
    for (const [text, tone, register] of [[addressOf(row), "address", null], ...row.tokens]) {
      const span = box.appendChild(element("span", tone));
      span.classList.toggle("leads", (this.isHead(index) && tone !== "address") || (isLink && (tone === "label" || tone === "symbol")));
      span.classList.toggle("lit", register !== null && register === this.litRegister);
      if (register !== null) span.dataset.register = register;

      let done = 0;
      for (const hit of hits.filter(({ start, end }) => start < offset + text.length && end > offset)) {
        const from = Math.max(hit.start - offset, 0);
        span.append(text.slice(done, from));
        done = hit.end - offset;
        span.append(element("mark", hit === this.currentHit ? "current" : "", text.slice(from, done)));
      }
      span.append(text.slice(done));
      offset += text.length;
    }
  }

  /** The rows from `first` to `last`, as lines of text. */
  text(first = 0, last = Infinity) {
    return this.listing.rows.slice(first, last + 1).map((row) => `${textOf(row)}\n`).join("");
  }

  selectAll() {
    getSelection().selectAllChildren(this.scroller.box);
  }

  get #isAllSelected() {
    return !getSelection().isCollapsed && getSelection().anchorNode === this.scroller.box;
  }

  /** The whole lines that are selected, with those out of view. Null for none, or a part of one. */
  get selectedText() {
    if (this.#isAllSelected) return this.text();
    const [first, last] = this.scroller.selectedRows.map((row) => Number(row.dataset.row));
    return first === last ? null : this.text(first, last);
  }

  drawArrows(first, end) {
    const namespace = "http://www.w3.org/2000/svg";
    const picture = document.createElementNS(namespace, "svg");
    picture.style.left = `${this.addressWidth}ch`;
    const tip = (this.lanes + 1.5) * LANE_WIDTH;
    for (const { from, to, lane } of this.listing.arrows) {
      const lines = [this.lineOf[from], this.lineOf[to]];
      if (Math.max(...lines) < first || Math.min(...lines) >= end || lines[0] === lines[1]) continue;
      const [start, stop] = lines.map((line) => (line + 0.5) * ROW_HEIGHT);
      const x = tip - ((lane ?? -0.5) + 1) * LANE_WIDTH;
      const shaft = lane === null ? `M${x} ${stop}` : `V${stop}`;
      const path = picture.appendChild(document.createElementNS(namespace, "path"));
      path.setAttribute("d", `M${tip} ${start}H${x}${shaft}H${tip}m-4 -3l4 3l-4 3`);
      path.classList.toggle("lit", from === this.cursor || to === this.cursor);
    }
    return picture;
  }
}
