// The crawl, read from the blocks of JSON. A URL is known by its row: its place among the sorted URLs.

const NO_ROW = -1;
const NO_ANSWER = -1;

const TONES = { error: "bad", warning: "warn", info: "info" };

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

function addTo(map, key, value) {
  if (map.has(key)) map.get(key).push(value);
  else map.set(key, [value]);
}

function readRows() {
  const names = "url status depth type internal ms size linked parent title redirect error".split(" ");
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

const kinds = facts.kinds.map((kind) => ({ ...kind, tone: TONES[kind.severity] }));

const findings = blocks("findings").flatMap((block) => {
  const kind = kinds.find(({ name }) => name === block.kind);
  return block.findings.map(([url, message, suggestion, placeCount, isNew, places]) => ({
    kind,
    url,
    message: suggestion ? message.replace(`; did you mean ${suggestion}?`, () => "") : message,
    suggestion,
    placeCount,
    isNew: facts.hasBaseline && Boolean(isNew),
    places: places.map(([page, text, tag, line]) => ({
      page: typeof page === "number" ? rows.url[page] : page,
      text,
      tag,
      line,
    })),
  }));
});
const findingCount = sum(kinds.map((kind) => kind.count));

/** The page to edit -> what to mend there: a finding, and where its link stands unless it is about the page. */
function editsByPage(someFindings) {
  const edits = new Map();
  for (const finding of someFindings) {
    if (finding.kind.place === "page" || !finding.places.length)
      addTo(edits, finding.url, { finding });
    else for (const place of finding.places) addTo(edits, place.page, { finding, place });
  }
  return edits;
}

const allEdits = once(() => editsByPage(findings));

const findingsByUrl = once(() => {
  const byUrl = new Map();
  for (const finding of findings) {
    addTo(byUrl, finding.kind.name === "bad_url" ? finding.url : withoutFragment(finding.url), finding);
  }
  return byUrl;
});

const hasFailed = (status) => status === NO_ANSWER || status >= 400;
const [FINE, TO_EDIT, FAILED] = [0, 1, 2];

/** For each row: whether the URL is dead, is a page with more to mend than a link to a redirect, or is fine. */
const health = once(() => {
  const levels = new Uint8Array(rowCount);
  for (const [page, edits] of allEdits()) {
    if (edits.some(({ finding }) => finding.kind.tone !== "info")) levels[rowOf(page)] = TO_EDIT;
  }
  for (const { kind, url } of findings) {
    if (kind.name === "broken" || kind.name === "soft_404") levels[rowOf(url)] = FAILED;
  }
  rows.status.forEach((status, row) => {
    if (hasFailed(status)) levels[row] = FAILED;
  });
  return levels;
});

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
