// The list of findings, grouped by kind or by the page to edit.

const FINDINGS_PARAMETERS = {
  by: (value) => value === "page",
  q: anyText,
  kind: isKind,
  task: (key) => tasks.some((task) => task.key === key),
  new: (value) => facts.hasBaseline && value === "1",
};

/** A finding counts once, however often the page links to it. */
const findingsIn = (edits) => [...new Set(edits.map(({ finding }) => finding))];
const findingsOfTone = (edits, tone) => findingsIn(edits).filter(({ kind }) => kind.tone === tone).length;

/** Pairs of a page and its edits: those with a new one first, then by problems, warnings and link score. */
function worstFirst(editsOfPages) {
  const ranks = ([page, edits]) => [
    edits.some(isNewEdit),
    findingsOfTone(edits, "bad"),
    findingsOfTone(edits, "warn"),
    rows.score[rowOf(page)] ?? 0,
    edits.length,
  ];
  return [...editsOfPages]
    .map((entry) => ({ entry, ranks: ranks(entry) }))
    .sort(
      (a, b) =>
        a.ranks.reduce((order, rank, index) => order || b.ranks[index] - rank, 0) ||
        (a.entry[0] < b.entry[0] ? -1 : 1),
    )
    .map(({ entry }) => entry);
}

function tonePills(edits) {
  const pills = Object.entries(TONE_NOUNS).map(([tone, noun]) => {
    const count = findingsOfTone(edits, tone);
    return count > 0 && h(`span.pill.${tone}`, counted(count, noun));
  });
  return h(
    "span.pills",
    newPill(findingsIn(edits.filter(isNewEdit)).length, findingsIn(edits).length),
    pills,
  );
}

/** `totalOf(kind)` is how many the crawl has, if the list is meant to show them all. */
function groupsByKind(byKind, totalOf) {
  return [...byKind].map(([kind, own]) => {
    const total = totalOf(kind) ?? own.length;
    const count = total > own.length ? `${number(own.length)} of ${number(total)}` : number(total);
    return group(
      [dot(kind.tone), kind.title, h("span.badge", count)],
      h("span.aside", kind.meaning),
      guidance(kind),
      growingList("ul.findings", own, (finding) => findingItem(finding), byKind.size === 1 ? 50 : 10),
    );
  });
}

function groupsByPage(pages, partial) {
  const pageGroup = ([page, edits]) =>
    group([urlLink(page), visitLink(page)], tonePills(edits), editList(edits));
  return [
    partial &&
      note("Some links stand on more pages than this report holds. ", csvCommand(), " gives them all."),
    growingList("div.stack", pages, pageGroup),
  ];
}

function searchText(finding, places) {
  const texts = places.flatMap(({ page, text, written, source }) => [page, text, written, source]);
  return readable([finding.url, finding.message, ...texts].join(" ")).toLowerCase();
}

/** A finding that matches only through some of its places keeps only those. */
function narrowed(finding, matches) {
  if (matches(searchText(finding, []))) return [finding];
  const places = finding.places.filter((place) => matches(searchText(finding, [place])));
  const newPlaceCount = places.filter((place) => place.isNew).length;
  const isNew = newPlaceCount > 0;
  return places.length ? [{ ...finding, places, placeCount: places.length, newPlaceCount, isNew }] : [];
}

function newPartOf(finding) {
  const places = finding.places.filter((place) => place.isNew);
  return finding.isNew ? [{ ...finding, places, placeCount: finding.newPlaceCount }] : [];
}

/** What passes every filter but that of the kind, whose menu counts these. */
function findingsOfAnyKind(state) {
  let found = findings.filter(({ task }) => !state.task || task.key === state.task);
  if (state.new) found = found.flatMap(newPartOf);
  if (!state.q) return found;
  const matches = matcher(state.q);
  return found.flatMap((finding) => narrowed(finding, matches));
}

function kindOptions(found, chosen) {
  const byKind = Map.groupBy(found, ({ kind }) => kind);
  const options = [...kindsByName.values()]
    .filter((kind) => byKind.has(kind) || kind.name === chosen)
    .map((kind) => [kind.name, `${kind.title} (${number(byKind.get(kind)?.length ?? 0)})`]);
  return [["", "Every kind"], ...options];
}

function findingsView(state, remember) {
  const [results, tally] = [h("div.stack"), h("span.tally", { role: "status" })];
  const kindMenu = choice("Kind", [], state.kind, (kind) => update({ kind }));
  let list;

  function totalOf(kind) {
    const whole = tasks.find((task) => task.key === state.task) ?? kind;
    return state.q ? null : state.new ? whole.fresh : whole.count;
  }

  function isCutFromList({ key, kind, findings: held, count, fresh }) {
    const wanted = (!state.task || key === state.task) && (!state.kind || kind.name === state.kind);
    return wanted && held.length < (state.new ? fresh : count);
  }

  function update(changes) {
    remember(changes);
    const found = findingsOfAnyKind(state);
    const shown = found.filter(({ kind }) => !state.kind || kind.name === state.kind);
    const byKind = Map.groupBy(shown, ({ kind }) => kind);
    const pages = state.by && worstFirst(editsByPage(shown));
    const lacking = shown.some(lacksPlaces);
    list = () => ({
      columns: FINDING_COLUMNS,
      items: pages
        ? pages.flatMap(([, edits]) => inOrder(edits))
        : [...byKind.values()].flat().flatMap(editsOf),
      partial: lacking || tasks.some(isCutFromList),
    });
    setOptions(kindMenu, kindOptions(found, state.kind), state.kind);
    fill(
      tally,
      shown.length < findingCount && `${number(shown.length)} of `,
      counted(findingCount, "finding"),
      pages && ` on ${counted(pages.length, "page")}`,
    );
    if (!shown.length)
      fill(results, h("div.card", empty(findings.length ? "No finding matches." : "No findings.")));
    else fill(results, pages ? groupsByPage(pages, lacking) : groupsByKind(byKind, totalOf));
    for (const button of grouping.children) button.ariaPressed = button.value === (pages ? "page" : "");
  }

  const grouping = h(
    "div.segments",
    { role: "group", "aria-label": "Group findings" },
    [
      ["", "By kind"],
      ["page", "By page to edit"],
    ].map(([value, label]) =>
      h("button", { type: "button", value, onclick: () => update({ by: value }) }, label),
    ),
  );
  const taskOptions = tasks.map((task) => [task.key, `${task.rank}. ${taskName(task)}`]);
  const ages = [
    ["", "New and known"],
    ["1", "Only new"],
  ];
  const toolbar = h(
    "div.toolbar",
    grouping,
    searchBox("Search findings", state.q, (q) => update({ q })),
    choice("Task", [["", "Every task"], ...taskOptions], state.task, (task) => update({ task })),
    kindMenu,
    facts.hasBaseline && choice("Age", ages, state.new, (value) => update({ new: value })),
  );
  update({});
  const actions = listActions("findings", () => list());
  return {
    title: "Findings",
    content: [heading("Findings", tally, actions), findingsLeftOutNote(), toolbar, results],
  };
}
