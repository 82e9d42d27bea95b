// The table of URLs: search, filters and sorting.

const depthName = (depth) => depth ?? "none";

const COLUMNS = [
  { key: "status", label: "Status", cell: (row) => statusPill(rows.status[row]) },
  { key: "url", label: "URL", cell: urlCell },
  { key: "type", label: "Type", cell: (row) => rows.type[row] },
  { key: "depth", label: "Depth", cell: (row) => depthName(rows.depth[row]) },
  { key: "linked", label: "Links in", cell: (row) => number(rows.linked[row]), largestFirst: true },
  {
    key: "size",
    label: "Size",
    cell: (row) => (rows.size[row] ? byteSize(rows.size[row]) : "–"),
    largestFirst: true,
  },
  { key: "ms", label: "Time", cell: (row) => duration(rows.ms[row]), largestFirst: true },
];

const searchable = once(() =>
  rows.url.map((url, row) => `${readable(url)} ${rows.title[row] ?? ""}`.toLowerCase()),
);
const contentTypes = once(() => [...new Set(rows.type)].filter(Boolean).sort());

/** One line on what the URL turned out to be. */
function caption(row) {
  return rows.error[row] ?? (rows.redirect[row] ? `→ ${shortUrl(rows.redirect[row])}` : rows.title[row]);
}

function urlCell(row) {
  const mark =
    health()[row] === TO_EDIT && h("span.dot.warn", { role: "img", title: "Has something to fix" });
  return [h("span.first", h("span.address", shortUrl(rows.url[row])), mark), h("span.second", caption(row))];
}

// Each takes a parameter of the address and gives a test for rows.
const FILTERS = {
  q(query) {
    const [matches, texts] = [matcher(query), searchable()];
    return (row) => matches(texts[row]);
  },
  status(wanted) {
    if (wanted === "failed") return (row) => hasFailed(rows.status[row]);
    if (wanted === "faults") return (row) => health()[row] !== FINE;
    return (row) => rows.status[row] === Number(wanted);
  },
  depth(wanted) {
    if (wanted === "none") return (row) => rows.depth[row] === null;
    const depth = parseInt(wanted);
    return (row) => rows.depth[row] === depth || (wanted.endsWith("+") && rows.depth[row] > depth);
  },
  ms(band) {
    const [from, to] = band.split("-").map(Number);
    return (row) => rows.status[row] !== NO_ANSWER && rows.ms[row] >= from && (!to || rows.ms[row] < to);
  },
  type: (wanted) => (row) => rows.type[row] === wanted,
  scope: (wanted) => (row) => Boolean(rows.internal[row]) === (wanted === "internal"),
  under: (folder) => (row) => rows.url[row].startsWith(folder),
};

function selectRows(state, key, descending) {
  let selected = [...rows.url.keys()];
  for (const [name, filter] of Object.entries(FILTERS)) {
    if (state[name]) selected = selected.filter(filter(state[name]));
  }
  if (key === "url") return descending ? selected.reverse() : selected;
  const values = rows[key];
  const sign = descending ? -1 : 1;
  return selected.sort((a, b) => {
    if (values[a] === values[b]) return a - b;
    if (values[a] === null || values[b] === null) return values[a] === null ? 1 : -1;
    return values[a] < values[b] ? -sign : sign;
  });
}

function filterChoices(state, update) {
  const depths = new Set(facts.depths.slice(0, 50).map(([depth]) => String(depthName(depth))));
  if (state.depth) depths.add(state.depth);
  const statuses = facts.statuses.map(([status]) => [status, statusName(status)]);
  const filters = [
    ["status", "Status", [["failed", "Failed"], ["faults", "Failed or to fix"], ...statuses]],
    ["type", "Type", contentTypes().map((type) => [type, type])],
    ["depth", "Depth", [...depths].map((depth) => [depth, depth === "none" ? "Unlinked" : `Depth ${depth}`])],
    [
      "ms",
      "Time",
      timeBands()
        .filter((band) => band.count)
        .map((band) => [band.value, band.meaning]),
    ],
    [
      "scope",
      "Host",
      facts.external
        ? [
            ["internal", "This site"],
            ["external", "Other sites"],
          ]
        : [],
    ],
    ["under", "Folder", state.under ? [[state.under, `In ${shortUrl(state.under)}`]] : []],
  ];
  return filters.map(
    ([name, label, options]) =>
      options.length > 0 &&
      choice(label, [["", `Any ${label.toLowerCase()}`], ...options], state[name], (value) =>
        update({ [name]: value }),
      ),
  );
}

function urlsView(state, remember) {
  const tally = h("span.tally", { role: "status" });
  const grid = virtualGrid({
    label: "URLs",
    columns: COLUMNS,
    hrefOf: (row) => detailRoute(rows.url[row]),
    onSort,
  });

  function order() {
    const column = COLUMNS.find(({ key }) => key === state.sort?.replace(/^-/, ""));
    return column ? [column.key, state.sort.startsWith("-")] : ["url", false];
  }

  function onSort(key) {
    const [current, wasDescending] = order();
    const descending =
      key === current ? !wasDescending : COLUMNS.find((column) => column.key === key).largestFirst;
    update({ sort: descending ? `-${key}` : key });
  }

  function update(changes) {
    remember(changes);
    const selected = selectRows(state, ...order());
    fill(tally, selected.length < rowCount && `${number(selected.length)} of `, counted(rowCount, "URL"));
    grid.show(selected, ...order());
  }

  const search = searchBox("Search URLs and titles", state.q, (q) => update({ q }));
  search.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    grid.element.focus();
  });
  update({});
  return {
    title: "URLs",
    content: h(
      "div.screenful",
      h("div.heading", h("h1", "URLs"), tally),
      rowsLeftOutNote(),
      h("div.toolbar", search, filterChoices(state, update)),
      grid.element,
    ),
    onShow: grid.restore,
  };
}
