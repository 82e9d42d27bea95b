// The table of URLs: search, filters and sorting.

const depthName = (depth) => depth ?? "none";

const orDash = (value, format = number) => (value == null ? "–" : format(value));

const COLUMNS = [
  { key: "status", label: "Status", cell: statusPill },
  { key: "url", label: "URL", cell: urlCell },
  { key: "type", label: "Type", cell: (row) => rows.type[row] },
  { key: "depth", label: "Depth", cell: (row) => depthName(rows.depth[row]) },
  ...[
    ["score", "Score", (row) => orDash(rows.score[row])],
    ["inbound", "Pages in", (row) => orDash(rows.inbound[row])],
    ["linked", "Links in", (row) => number(rows.linked[row])],
    ["words", "Words", (row) => orDash(rows.words[row])],
    ["size", "Size", (row) => orDash(rows.size[row] || null, byteSize)],
    ["ms", "Time", (row) => duration(rows.ms[row])],
  ].map(([key, label, cell]) => ({ key, label, cell, largestFirst: true })),
];

const isIndexable = (row) => (rows.page[row] ? !rows.unindexable[row] : null);

const HEALTH_NAMES = ["fine", "has a warning", "has a problem", "broken", "failed"];
const URL_COLUMNS = {
  url: (row) => rows.url[row],
  status_code: (row) => rows.status[row],
  error: (row) => rows.error[row],
  content_type: (row) => rows.type[row],
  redirects_to: (row) => rows.redirect[row],
  title: (row) => rows.title[row],
  depth: (row) => rows.depth[row],
  indexable: isIndexable,
  why_not_indexable: (row) => rows.unindexable[row],
  link_score: (row) => rows.score[row],
  linking_pages: (row) => rows.inbound[row],
  times_linked: (row) => rows.linked[row],
  words: (row) => rows.words[row],
  size: (row) => rows.size[row],
  milliseconds: (row) => rows.ms[row],
  state: (row) => HEALTH_NAMES[health(row)],
};

const matching = (pattern) => (value) => pattern.test(value);
const URLS_PARAMETERS = {
  q: anyText,
  status: matching(/^(failed|faults|-1|\d{3})$/),
  depth: matching(/^(none|\d+\+?)$/),
  ms: matching(/^\d+-\d*$/),
  type: anyText,
  scope: matching(/^(internal|external)$/),
  indexable: matching(/^(yes|no)$/),
  under: matching(/^https?:\/\//),
  slice: matching(/^(bad|warn|fine)-\d+$/),
  sort: (value) => COLUMNS.some(({ key }) => key === value.replace(/^-/, "")),
};

const searchable = once(() =>
  rows.url.map((url, row) => `${readable(url)} ${rows.title[row] ?? ""}`.toLowerCase()),
);
const contentTypes = once(() => [...new Set(rows.type)].filter(Boolean).sort());

function whyBroken(row) {
  const url = rows.url[row];
  const own = findingsByUrl().get(url) ?? [];
  return own.find((finding) => finding.url === url && finding.kind.tone === "bad")?.message;
}

/** One line on what the URL turned out to be. */
function caption(row) {
  if (rows.accepted[row]) return "This status is accepted";
  const fault = health(row) === BROKEN ? whyBroken(row) : rows.error[row];
  return fault ?? (rows.redirect[row] ? `→ ${shortUrl(rows.redirect[row])}` : rows.title[row]);
}

/** A failed URL needs no mark, since its status says it. */
function markTone(row) {
  const tones = {
    [BROKEN]: "bad",
    [HAS_PROBLEM]: "bad",
    [HAS_WARNING]: "warn",
    [FINE]: rows.info[row] && "info",
  };
  return tones[health(row)];
}

function urlCell(row) {
  const tone = markTone(row);
  const mark = tone && h(`span.dot.${tone}`, { role: "img", title: `Has a ${TONE_NOUNS[tone]}` });
  return [
    h("span.first", h("span.address", shortUrl(rows.url[row])), mark, newFindingPill(row)),
    h(
      "span.second",
      rows.unindexable[row] && h("b", `Not indexable: ${rows.unindexable[row]}. `),
      caption(row),
    ),
  ];
}

/** A word matches a row by its status, its URL or its title. No row has a fragment, so a word's is dropped. */
function wordTest(word) {
  const texts = searchable();
  const address = /.#./.test(word) || word.endsWith("/#") ? withoutFragment(word) : word;
  return (row) => texts[row].includes(address) || String(rows.status[row]) === word;
}

// Each takes a parameter of the address, and the others, and gives a test for rows.
const FILTERS = {
  q(query) {
    const tests = wordsOf(query).map(wordTest);
    return (row) => tests.every((test) => test(row));
  },
  status(wanted) {
    if (wanted === "failed") return hasFailed;
    if (wanted === "faults") return (row) => health(row) !== FINE;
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
  indexable: (wanted) => (row) => isIndexable(row) === (wanted === "yes"),
  slice(name, state) {
    const inSlice = new Uint8Array(rowCount);
    for (const { start, end } of entriesInSlice(folderAt(state.under ?? EVERY_HOST), name))
      inSlice.fill(1, start, end);
    return (row) => inSlice[row];
  },
};

function selectRows(state, key, descending) {
  let selected = [...rows.url.keys()];
  for (const [name, filter] of Object.entries(FILTERS)) {
    if (state[name]) selected = selected.filter(filter(state[name], state));
  }
  if (!state.sort) return selected.sort((a, b) => freshness()[b] - freshness()[a]);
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
    [
      "indexable",
      "Index state",
      [
        ["yes", "Indexable pages"],
        ["no", "Pages that are not indexable"],
      ],
    ],
    ["under", "Folder", state.under ? [[state.under, `In ${shortUrl(state.under)}`]] : []],
    ["slice", "Slice", state.slice ? [[state.slice, "One slice of Structure"]] : []],
  ];
  return filters.map(
    ([name, label, options]) =>
      (options.length > 0 || state[name]) &&
      choice(label, [["", `Any ${label.toLowerCase()}`], ...options], state[name], (value) =>
        update({ [name]: value }),
      ),
  );
}

/** A narrow screen hides columns, so it sorts by this menu and shows the sorted column beside the URL. */
function sortOptions() {
  const options = COLUMNS.flatMap(({ key, label, largestFirst }) => {
    const both = [
      [key, `${label}, ascending`],
      [`-${key}`, `${label}, descending`],
    ];
    return largestFirst ? both.reverse() : both;
  });
  return [["", "Sort by…"], ...options];
}

function printedTable(selected) {
  const line = (tag, content) =>
    h(
      "tr",
      COLUMNS.map((column) => h(`${tag}.c-${column.key}`, content(column))),
    );
  const printed = takePrinted(selected);
  const body = printed.map((row) => line("td", ({ cell }) => cell(row)));
  const head = line("th", ({ label }) => label);
  return [notPrintedNote(printed, selected), h("table", h("thead", head), h("tbody", body))];
}

function urlsView(state, remember) {
  const tally = h("span.tally", { role: "status" });
  const sortMenu = choice("Order", sortOptions(), state.sort, (sort) => update({ sort }));
  sortMenu.classList.add("sort");
  const grid = virtualGrid({
    label: "URLs",
    columns: COLUMNS,
    hrefOf: (row) => detailRoute(rows.url[row]),
    onSort,
  });
  let selected = [];

  const order = () =>
    state.sort ? [state.sort.replace(/^-/, ""), state.sort.startsWith("-")] : ["url", false];

  function onSort(key) {
    const [current, wasDescending] = order();
    const descending =
      key === current ? !wasDescending : COLUMNS.find((column) => column.key === key).largestFirst;
    update({ sort: descending ? `-${key}` : key });
  }

  function update(changes) {
    remember(changes);
    selected = selectRows(state, ...order());
    sortMenu.value = state.sort ?? "";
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
  const list = () => ({ columns: URL_COLUMNS, items: selected, partial: rowCount < facts.urls });
  const controls = [
    heading("URLs", tally, listActions("urls", list)),
    rowsLeftOutNote(),
    h("div.toolbar", search, h("div.menus", sortMenu, filterChoices(state, update))),
  ];
  return {
    title: "URLs",
    content: printing ? [controls, printedTable(selected)] : h("div.screenful", controls, grid.element),
    onShow: grid.restore,
  };
}
