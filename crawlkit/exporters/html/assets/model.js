// The crawl, read from the blocks of JSON. A URL is known by its row: its place among the sorted URLs.

const NO_ROW = -1;
const NO_ANSWER = -1;

const TONES = { error: "bad", warning: "warn", info: "info" };
const TONE_NOUNS = { bad: "problem", warn: "warning", info: "hint" };

function blocks(name) {
  return [...document.querySelectorAll(`script[data-block="${name}"]`)].map((element) => {
    element.remove();
    return JSON.parse(element.textContent);
  });
}

function once(compute) {
  let value;
  return () => (value ??= compute());
}

function readRows() {
  const names = [
    ...["url", "status", "depth", "type", "internal", "ms", "size", "linked", "parent", "title", "redirect"],
    ...["error", "page", "unindexable", "words", "inbound", "score"],
    ...["bad", "warn", "info", "fresh", "fault", "accepted"], // see marks.py
  ];
  const table = Object.fromEntries(names.map((name) => [name, []]));
  for (const { prefix, types, columns } of blocks("rows")) {
    columns.url = columns.url.map((rest) => prefix + rest);
    columns.type = columns.type.map((index) => types[index]);
    for (const name of names) table[name].push(...(columns[name] ?? columns.url.map(() => null)));
  }
  return table;
}

const [facts] = blocks("facts");
const rows = readRows();
const rowCount = rows.url.length;
const homeRoot = facts.home.match(/^https?:\/\/[^/]*\//)?.[0] ?? facts.home;
const siteName = homeRoot.replace(/^https?:\/\/|\/$/g, "");

/** The first row whose URL does not sort before the text. */
function firstRowFrom(text) {
  let [low, high] = [0, rowCount];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows.url[middle] < text) low = middle + 1;
    else high = middle;
  }
  return low;
}

function rowOf(url) {
  const row = firstRowFrom(url);
  return rows.url[row] === url ? row : NO_ROW;
}

const withoutFragment = (url) => url.split("#", 1)[0];

const kindsByName = new Map(facts.kinds.map((kind) => [kind.name, { ...kind, tone: TONES[kind.severity] }]));
/** Those that have findings: first the ones with a new finding, and then the gravest. */
const kinds = [...kindsByName.values()]
  .filter((kind) => kind.count)
  .sort((a, b) => (b.fresh > 0) - (a.fresh > 0));
const findingCount = sum(kinds.map((kind) => kind.count));

/** A URL is stored as its row if it has one. */
const readUrl = (stored) => (typeof stored === "number" ? rows.url[stored] : stored);

const [pageLists] = blocks("pageLists");

/** A link is stored once, and stands for a place on each page of its list. */
function readPlaces([text, tag, written, source, isNew, firstLine, listNumber]) {
  const [pages, lines] = pageLists[listNumber];
  return pages.map((page, index) => ({
    page: readUrl(page),
    line: lines[index] === null ? null : firstLine + lines[index],
    text,
    tag,
    written,
    source,
    isNew: Boolean(isNew),
  }));
}

const compareTexts = (a, b) => (a > b) - (a < b);
const placeOrder = (a, b) => b.isNew - a.isNew || compareTexts(a.page, b.page) || a.line - b.line;

const tasks = blocks("task").map((block, index) => {
  const task = { ...block, rank: index + 1, kind: kindsByName.get(block.kind) };
  task.findings = block.findings.map(
    ([kind, url, message, suggestion, isNew, placeCount, newPlaceCount, links]) => ({
      task,
      kind: kindsByName.get(kind),
      url: readUrl(url),
      message: suggestion ? message.replace(`; did you mean ${suggestion}?`, () => "") : message,
      suggestion,
      isNew: Boolean(isNew),
      placeCount,
      newPlaceCount,
      places: links.flatMap(readPlaces).sort(placeOrder),
    }),
  );
  return task;
});

/** The new ones first, and then in the order of the tasks. */
const findings = tasks.flatMap((task) => task.findings).sort((a, b) => b.isNew - a.isNew);

const fixed = blocks("fixed")
  .flat()
  .map(([kind, url, message]) => ({ kind: kindsByName.get(kind), url, message }));

/** Links that were fixed, though their findings remain in other places. */
const fixedPlaces = blocks("fixedPlaces")
  .flat()
  .map(([kind, url, page, text, tag, line, written]) => ({
    kind: kindsByName.get(kind),
    url,
    place: { page, text, tag, line, written },
  }));

/** An edit is a finding, and where its link stands unless it is about the page itself. */
function editsOf(finding) {
  return finding.places.length ? finding.places.map((place) => ({ finding, place })) : [{ finding }];
}

const isNewEdit = ({ finding, place }) => (place ?? finding).isNew;

const editsByPage = (someFindings) =>
  Map.groupBy(
    someFindings.flatMap(editsOf),
    ({ finding, place }) => place?.page ?? withoutFragment(finding.url),
  );

const allEdits = once(() => editsByPage(findings));

const findingsByUrl = once(() =>
  Map.groupBy(findings, ({ kind, url }) => (kind.name === "bad_url" ? url : withoutFragment(url))),
);

const isErrorStatus = (status) => status === NO_ANSWER || status >= 400;
/** As in summary.json: a status that `accept` covers is no failure. */
const hasFailed = (row) => isErrorStatus(rows.status[row]) && !rows.accepted[row];

/** How many findings of each tone are mended on a page, and how many are new. They count what was left out too. */
function countsOfRow(row) {
  return { bad: rows.bad[row], warn: rows.warn[row], info: rows.info[row], fresh: rows.fresh[row] };
}

const totalOfTones = ({ bad, warn, info }) => bad + warn + info;

// The states of a row. A broken URL has no error status, yet links to it are a problem, as with a redirect loop.
const [FINE, HAS_WARNING, HAS_PROBLEM, BROKEN, FAILED] = [0, 1, 2, 3, 4];
// The values of the column `fault`, which is about the links that lead to a URL.
const [LINKED_WITH_WARNING, LINKED_WITH_PROBLEM] = [1, 2];

/** A hint is no fault. */
function health(row) {
  if (hasFailed(row)) return FAILED;
  if (rows.fault[row] === LINKED_WITH_PROBLEM) return BROKEN;
  if (rows.bad[row]) return HAS_PROBLEM;
  return rows.warn[row] || rows.fault[row] === LINKED_WITH_WARNING ? HAS_WARNING : FINE;
}

/** For each row: 1 if it is a page with a new edit, or the URL of a finding that is new in all its places. */
const freshness = once(() => {
  const fresh = Uint8Array.from(rows.fresh, (count) => count > 0);
  for (const { url, isNew, placeCount, newPlaceCount } of findings) {
    if (isNew && newPlaceCount === placeCount) fresh[rowOf(url)] = 1;
  }
  return fresh;
});

/** The items, ordered by the first of their `ranksOf` that differs, highest first. Equal ones keep their order. */
function ranked(items, ranksOf) {
  return items
    .map((item) => ({ item, ranks: ranksOf(item) }))
    .sort((a, b) => a.ranks.reduce((order, rank, index) => order || b.ranks[index] - rank, 0))
    .map(({ item }) => item);
}

/** The targets of each row in a block of links, or null where they were left out. */
function unpack({ counts, bytesEach, targets }) {
  const text = atob(targets);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const numbers = new (bytesEach === 2 ? Uint16Array : Uint32Array)(bytes.buffer);
  let end = 0;
  return counts.map((count) => (count === null ? null : numbers.subarray(end, (end += count))));
}

/** Unpacked when first needed, so that opening the report does not wait for it. */
const graph = once(() => {
  const targets = blocks("links").flatMap(unpack);
  return {
    complete: rowCount === facts.urls && !targets.includes(null),
    outbound: (row) => targets[row] && [...targets[row]],
    inbound: (row) => [...targets.keys()].filter((source) => targets[source]?.includes(row)),
  };
});

/** The rows from a start URL down to this one, or from as far up as the report has rows. */
function clickPath(row) {
  const path = new Set();
  for (let step = row; step !== NO_ROW && !path.has(step); step = rows.parent[step]) path.add(step);
  return [...path].reverse();
}
