"use strict";
// A table that sorts, shows the search's hits and is walked by the arrow keys.

/** More rows than this make a table slow to draw and no easier to read. */
const ROW_LIMIT = 500;

/**
 * A column is `{ title, hint, value(row), show(value, row) }`. The first is the row's name, and
 * `label(row)` is what the search sees of it. `order` is `{ column, descending }` and is changed in
 * place, so that it outlasts the table. `arrange(rows, compare)` gives the rows to show.
 * `keys(row)` gives further keys for a row.
 */
function sortableTable(app, { columns, rows, label, order, onPick, keys, arrange = (all, compare) => all.toSorted(compare) }) {
  const isHit = (row) => app.search.matches(label(row));
  const head = (column, index) => {
    const onclick = () => {
      Object.assign(order, { column: index, descending: order.column === index ? !order.descending : index > 0 });
      app.showPanel();
    };
    const ariaSort = order.column !== index ? null : order.descending ? "descending" : "ascending";
    return element("th", { ariaSort, title: column.hint ?? "" }, element("button", { onclick }, column.title.replace(" a ", " a\u00a0")));
  };
  const line = (row, index) => {
    const cells = columns.map(({ value, show }) => element("td", {}, show(value(row), row)));
    const made = element("tr", { tabIndex: index === 0 ? 0 : -1, onclick: () => onPick?.(row) }, ...cells);
    made.classList.toggle("active", onPick !== undefined);
    if (app.search.text) made.classList.add(isHit(row) ? "hit" : "miss");
    for (const link of made.querySelectorAll("button")) link.tabIndex = -1;
    // The table is one stop for the Tab key, besides the links of the row that has the focus.
    made.onfocus = () => {
      for (const stop of body.querySelectorAll('[tabindex="0"]')) stop.tabIndex = -1;
      for (const stop of [made, ...made.querySelectorAll(".link")]) stop.tabIndex = 0;
    };
    const goTo = (to) => () => body.rows[Math.max(0, Math.min(shown.length - 1, to))].focus();
    const moves = { ArrowUp: goTo(index - 1), ArrowDown: goTo(index + 1), PageUp: goTo(index - 10), PageDown: goTo(index + 10), Home: goTo(0), End: goTo(Infinity) };
    onKeys(made, { ...moves, Enter: () => made.click(), ...keys?.(row) });
    return made;
  };
  const compare = (a, b) => {
    const [x, y] = [a, b].map((row) => columns[order.column]?.value(row) ?? -1);
    return (x < y ? -1 : x > y ? 1 : 0) * (order.descending ? -1 : 1);
  };

  const all = arrange(rows, compare);
  // A hit must not be among the rows that are left out.
  const shown = (all.length > ROW_LIMIT && app.search.text ? all.filter(isHit) : all).slice(0, ROW_LIMIT);
  const body = element("tbody", {}, ...shown.map(line));
  if (all.length > shown.length) body.append(element("tr", {}, element("td", {}, faint(`and ${formatCount(all.length - shown.length)} more`))));
  return element("table", {}, element("thead", {}, element("tr", {}, ...columns.map(head))), body);
}
