// The site by folder. Rows are sorted, so a folder is a run of rows and no tree has to be built.

const EVERY_HOST = "";

const STRUCTURE_PARAMETERS = { folder: (value) => value === "*" || folderOf(value) !== undefined };
const ENTRY_COLUMNS = {
  url: (entry) => entry.prefix ?? entry.url,
  is_folder: (entry) => Boolean(entry.prefix),
  urls: (entry) => entry.count,
  failed: (entry) => entry.failed,
  to_edit: (entry) => entry.toEdit,
};

/** How many rows before each one have failed, are to edit, and are new. */
const runningCounts = once(() =>
  [
    [health(), FAILED],
    [health(), TO_EDIT],
    [freshness(), 1],
  ].map(([values, wanted]) => {
    const counts = new Uint32Array(rowCount + 1);
    values.forEach((value, row) => (counts[row + 1] = counts[row] + (value === wanted)));
    return counts;
  }),
);

function span(start, end) {
  const [failed, toEdit, fresh] = runningCounts().map((counts) => counts[end] - counts[start]);
  return { start, end, count: end - start, failed, toEdit, fresh };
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

const entryTone = ({ failed, toEdit }) => (failed ? "bad" : toEdit ? "warn" : null);
const folderRoute = (prefix) => route("structure", { folder: prefix || "*" });
const entryHref = (entry) => (entry.prefix ? folderRoute(entry.prefix) : detailRoute(entry.url));

function entrySummary({ count, failed, toEdit }) {
  const parts = [
    counted(count, "URL"),
    failed && `${number(failed)} failed`,
    toEdit && `${number(toEdit)} to edit`,
  ];
  return parts.filter(Boolean).join(", ");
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
      newPill(entry.fresh, entry.count),
      pill("bad", entry.failed, "failed"),
      pill("warn", entry.toEdit, "to edit"),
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
  const rank = (entry) => (entry.prefix ? 0 : entry.failed ? 1 : entry.toEdit ? 2 : 3);
  const entries = entriesOf(folder).toSorted((a, b) => (b.fresh > 0) - (a.fresh > 0) || rank(a) - rank(b));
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
