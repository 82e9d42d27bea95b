// A table that only has elements for the rows in sight, so that its length costs nothing.

const ROW_HEIGHT = 48; // as in urls.css
const SPARE_ROWS = 6;

/** `columns` have a `key`, a `label` and `cell(row)`. `hrefOf(row)` is where a row leads. */
function virtualGrid({ label, columns, hrefOf, onSort }) {
  let shown = [];
  let active = 0;
  let scrollTop = 0;
  const drawn = new Map();

  const headers = columns.map(({ key, label: text }) =>
    h(
      `div.cell.c-${key}`,
      { role: "columnheader" },
      h("button", { type: "button", onclick: () => onSort(key) }, text),
    ),
  );
  const head = h("div.grid-head", { role: "row", "aria-rowindex": 1 }, headers);
  const body = h("div.grid-body", { role: "rowgroup" });
  const element = h(
    "div.grid",
    { role: "grid", "aria-label": label, tabindex: 0, onscroll: draw, onkeydown },
    head,
    body,
  );

  function rowElement(index) {
    const attributes = {
      role: "row",
      id: `row-${index}`,
      "aria-rowindex": index + 2,
      href: hrefOf(shown[index]),
      tabindex: -1,
      style: { top: `${index * ROW_HEIGHT}px` },
      onclick: () => {
        active = index;
        element.focus({ preventScroll: true });
      },
    };
    const cells = columns.map(({ key, cell }) =>
      h(`span.cell.c-${key}`, { role: "gridcell" }, cell(shown[index])),
    );
    return h("a.grid-row", attributes, cells);
  }

  function draw() {
    if (!element.isConnected) return;
    scrollTop = element.scrollTop;
    const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = Math.min(
      Math.ceil((scrollTop + element.clientHeight) / ROW_HEIGHT) + SPARE_ROWS,
      shown.length,
    );
    for (const [index, row] of drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      drawn.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      if (!drawn.has(index))
        drawn.set(index, body.insertBefore(rowElement(index), drawn.get(index + 1) ?? null));
      drawn.get(index).ariaSelected = index === active;
    }
    if (drawn.has(active)) element.setAttribute("aria-activedescendant", `row-${active}`);
    else element.removeAttribute("aria-activedescendant");
  }

  function onkeydown(event) {
    if (event.target !== element || !shown.length || event.altKey) return;
    if (event.key === "Enter") {
      location.hash = hrefOf(shown[active]);
      return;
    }
    const height = element.clientHeight - head.offsetHeight;
    const page = Math.floor(height / ROW_HEIGHT);
    const moves = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    if (!Object.hasOwn(moves, event.key)) return;
    event.preventDefault();
    active = Math.max(0, Math.min(active + moves[event.key], shown.length - 1));
    const top = active * ROW_HEIGHT;
    element.scrollTop = Math.max(Math.min(element.scrollTop, top), top + ROW_HEIGHT - height);
    draw();
  }

  new ResizeObserver(draw).observe(element);
  return {
    element,
    show(newRows, sortKey, descending) {
      shown = newRows;
      active = element.scrollTop = 0;
      drawn.clear();
      fill(body, !shown.length && empty("No URL matches."));
      body.style.height = shown.length ? `${shown.length * ROW_HEIGHT}px` : "";
      element.dataset.sorted = sortKey;
      element.ariaRowCount = shown.length + 1;
      columns.forEach(({ key }, index) => {
        headers[index].ariaSort = key !== sortKey ? null : descending ? "descending" : "ascending";
      });
      draw();
    },
    /** An element forgets how far it was scrolled when it leaves the page. */
    restore() {
      element.scrollTop = scrollTop;
      draw();
    },
  };
}
