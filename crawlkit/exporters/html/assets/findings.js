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

/** The same counts as `countsOfRow` gives, of these edits alone. */
function countsOfEdits(edits) {
  const counts = { bad: 0, warn: 0, info: 0, fresh: findingsIn(edits.filter(isNewEdit)).length };
  for (const { kind } of findingsIn(edits)) counts[kind.tone]++;
  return counts;
}

/** Pages with a new edit come first, and then they go by problems, warnings, link score and hints. */
const pageRanks = ({ fresh, bad, warn, info }, row) => [fresh > 0, bad, warn, rows.score[row] ?? 0, info];

/** Pairs of a page and its edits. */
function worstFirst(editsOfPages) {
  const byUrl = [...editsOfPages].sort(([a], [b]) => compareTexts(a, b));
  return ranked(byUrl, ([page, edits]) => pageRanks(countsOfEdits(edits), rowOf(page)));
}

function tonePills(counts) {
  const pills = Object.entries(TONE_NOUNS).map(
    ([tone, noun]) => counts[tone] > 0 && h(`span.pill.${tone}`, counted(counts[tone], noun)),
  );
  return h("span.pills", newPill(counts.fresh, totalOfTones(counts)), pills);
}

/** `totalOf(kind)` is how many the crawl has, if the list is meant to show them all. A task has advice of its own. */
function groupsByKind(byKind, totalOf, withAdvice) {
  return [...byKind].map(([kind, own]) => {
    const total = totalOf(kind) ?? own.length;
    const count = total > own.length ? `${number(own.length)} of ${number(total)}` : number(total);
    return group(
      [dot(kind.tone), kind.title, h("span.badge", count)],
      h("span.aside", kind.meaning),
      withAdvice && guidance(kind),
      growingList("ul.findings", own, (finding) => findingItem(finding), byKind.size === 1 ? 50 : 10),
    );
  });
}

function groupsByPage(pages) {
  const pageGroup = ([page, edits]) =>
    group([urlLink(page), visitLink(page)], tonePills(countsOfEdits(edits)), editList(edits));
  return growingList("div.stack", pages, pageGroup);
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
  const taskCard = h("ol.tasks.card.chosen");
  const kindMenu = choice("Kind", [], state.kind, (kind) => update({ kind }));
  let list;

  const chosenTask = () => tasks.find((task) => task.key === state.task);

  function totalOf(kind) {
    if (state.q || (state.new && state.task)) return null;
    if (state.task) return chosenTask().kinds[kind.name];
    return state.new ? kind.fresh : kind.count;
  }

  /** Whether the limits took from the task something that the filters might have let through. */
  function isCutFromList({ key, kinds: ownKinds, findings: held, listed, fresh }) {
    if ((state.task && key !== state.task) || (state.kind && !ownKinds[state.kind])) return false;
    if (state.new) return held.length < fresh || held.flatMap(newPartOf).some(lacksPlaces);
    return held.length < listed || held.some(lacksPlaces);
  }

  function update(changes) {
    remember(changes);
    const found = findingsOfAnyKind(state);
    const shown = found.filter(({ kind }) => !state.kind || kind.name === state.kind);
    const byKind = Map.groupBy(shown, ({ kind }) => kind);
    const pages = state.by && worstFirst(editsByPage(shown));
    list = () => ({
      columns: FINDING_COLUMNS,
      items: pages
        ? pages.flatMap(([, edits]) => inOrder(edits))
        : [...byKind.values()].flat().flatMap(editsOf),
      partial: tasks.some(isCutFromList),
    });
    fill(taskCard, state.task && taskItem(chosenTask(), 0));
    setOptions(kindMenu, kindOptions(found, state.kind), state.kind);
    fill(
      tally,
      shown.length < findingCount && `${number(shown.length)} of `,
      counted(findingCount, "finding"),
      pages && ` on ${counted(pages.length, "page")}`,
    );
    if (!shown.length)
      fill(results, h("div.card", empty(findings.length ? "No finding matches." : "No findings.")));
    else fill(results, pages ? groupsByPage(pages) : groupsByKind(byKind, totalOf, !state.task));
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
    content: [heading("Findings", tally, actions), findingsLeftOutNote(), toolbar, taskCard, results],
  };
}
