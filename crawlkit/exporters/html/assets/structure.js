// The site by folder. Rows are sorted, so a folder is a run of rows and no tree has to be built.

const EVERY_HOST = "";

const STRUCTURE_PARAMETERS = { folder: (value) => value === "*" || folderOf(value) !== undefined };
const ENTRY_COLUMNS = {
  url: (entry) => entry.prefix ?? entry.url,
  is_folder: (entry) => Boolean(entry.prefix),
  urls: (entry) => entry.count,
  failed: (entry) => entry.failed,
  broken: (entry) => entry.broken,
  to_edit: (entry) => entry.toEdit,
};

// What a folder counts of its rows.
const TALLIES = {
  failed: (row) => health(row) === FAILED,
  broken: (row) => health(row) === BROKEN,
  toEdit: (row) => health(row) === HAS_PROBLEM || health(row) === HAS_WARNING,
  withProblems: (row) => health(row) === HAS_PROBLEM,
  fresh: (row) => freshness()[row],
};

/** For each tally, its count among the rows before each one. */
const runningCounts = once(() =>
  Object.entries(TALLIES).map(([name, isCounted]) => {
    const counts = new Uint32Array(rowCount + 1);
    for (let row = 0; row < rowCount; row++) counts[row + 1] = counts[row] + isCounted(row);
    return [name, counts];
  }),
);

function span(start, end) {
  const tallies = { start, end, count: end - start };
  for (const [name, counts] of runningCounts()) tallies[name] = counts[end] - counts[start];
  return tallies;
}

function folderAt(prefix, name) {
  return { prefix, name, ...span(firstRowFrom(prefix), firstRowFrom(`${prefix}\uffff`)) };
}

/** The folders that hold a URL, from its host down. A slash in the query makes no folder. */
function foldersAbove(url) {
  const path = url.split("?", 1)[0];
  const slashes = [...path.matchAll(/\//g)].slice(2);
  return slashes.map(({ index }) => path.slice(0, index + 1));
}

const folderOf = (url) => foldersAbove(url).at(-1);

/** The folders and URLs directly in a folder, largest first. */
function entriesOf(folder) {
  return (folder.entries ??= readEntries(folder));
}

function readEntries({ prefix, start, end }) {
  const entries = [];
  for (let row = start; row < end; row = entries.at(-1).end) {
    const url = rows.url[row];
    const slash = url.indexOf("/", prefix === EVERY_HOST ? url.indexOf("//") + 2 : prefix.length);
    const query = url.indexOf("?", prefix.length);
    if (slash >= 0 && (query < 0 || slash < query)) {
      entries.push(folderAt(url.slice(0, slash + 1), readable(url.slice(prefix.length, slash + 1))));
    } else {
      entries.push({ url, name: readable(url.slice(prefix.length)) || "(index)", ...span(row, row + 1) });
    }
  }
  return entries.sort((a, b) => b.count - a.count || a.start - b.start);
}

const entryTone = ({ failed, broken, toEdit }) => (failed || broken ? "bad" : toEdit ? "warn" : null);
const folderRoute = (prefix) => route("structure", { folder: prefix || "*" });
const entryHref = (entry) => (entry.prefix ? folderRoute(entry.prefix) : detailRoute(entry.url));

function entrySummary({ count, failed, broken, toEdit }) {
  const parts = [
    counted(count, "URL"),
    failed && `${number(failed)} failed`,
    broken && `${number(broken)} broken`,
    toEdit && `${number(toEdit)} to edit`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** What is new comes first, then what is faulty. Among those, folders come before URLs, and the worst first. */
function entryRanks(entry) {
  const { fresh, prefix, failed, broken, withProblems, toEdit } = entry;
  return [fresh > 0, Boolean(entryTone(entry)), Boolean(prefix), failed + broken, withProblems, toEdit];
}

function entryItem(entry) {
  const icon = entry.prefix ? "M2 4.5h4.5L8 6h6v7H2z" : "M4 2.5h5l3 3v8H4z";
  const pill = (tone, count, text) =>
    count > 0 && h(`span.pill.${tone}`, entry.prefix && `${number(count)} `, text);
  return h(
    "li",
    h(
      "a",
      { href: entryHref(entry) },
      svg(
        `svg.icon.${entry.prefix ? "folder" : "file"}`,
        { viewBox: "0 0 16 16", "aria-hidden": "true" },
        svg("path", { d: icon }),
      ),
      h("span.name", entry.name),
      h(
        "span.pills",
        newPill(entry.fresh, entry.count),
        pill("bad", entry.failed, "failed"),
        pill("bad", entry.broken, "broken"),
        pill("warn", entry.toEdit, "to edit"),
      ),
      entry.prefix && h("span.count", number(entry.count)),
    ),
  );
}

/** The deepest folder that holds everything on the site's own host. */
function firstFolder() {
  const { count, start, end } = folderAt(homeRoot);
  if (!count) return EVERY_HOST;
  return foldersAbove(rows.url[start]).findLast((prefix) => rows.url[end - 1].startsWith(prefix));
}

function breadcrumbs(trail) {
  return h(
    "nav.crumbs",
    { "aria-label": "Folder" },
    trail.map((prefix, index) => {
      const name = prefix === EVERY_HOST ? "All hosts" : readable(prefix.slice(trail[index - 1]?.length));
      return h(
        "a",
        { href: folderRoute(prefix), "aria-current": index === trail.length - 1 ? "location" : null },
        name,
      );
    }),
  );
}

function structureView(state) {
  const prefix = state.folder ? (folderOf(state.folder) ?? EVERY_HOST) : firstFolder();
  const folder = folderAt(prefix);
  const otherHosts = folderAt(homeRoot).count < rowCount || prefix === EVERY_HOST;
  const trail = [...(otherHosts ? [EVERY_HOST] : []), ...foldersAbove(prefix)];
  const entries = ranked(entriesOf(folder), entryRanks);
  const picture = sunburst(folder, trail.length > 1 ? folderRoute(trail.at(-2)) : null);
  const contents = card(
    "In this folder",
    h("a", { href: route("urls", { under: prefix }) }, "Show in the table"),
    h("div.scroller", growingList("ul.entries", entries, entryItem, 100)),
  );
  return {
    title: "Structure",
    content: [
      heading(
        "Structure",
        h("span.tally", entrySummary(folder)),
        listActions("structure", () => ({
          columns: ENTRY_COLUMNS,
          items: entries,
          partial: rowCount < facts.urls,
        })),
      ),
      rowsLeftOutNote(),
      breadcrumbs(trail),
      folder.count
        ? h("div.structure", picture, contents)
        : h("div.card", empty("No URL is in this folder.")),
    ],
  };
}
