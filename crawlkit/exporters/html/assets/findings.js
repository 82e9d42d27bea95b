// Findings, grouped by kind or by the page to edit.

const TONE_NOUNS = { bad: "problem", warn: "warning", info: "redirect" };

/** A finding counts once, however often the page links to it. */
function findingsOfTone(edits, tone) {
  return new Set(edits.map(({ finding }) => finding).filter(({ kind }) => kind.tone === tone)).size;
}

/** Pairs of a page and its edits: the most problems first, then the most warnings. */
function worstFirst(editsOfPages) {
  return [...editsOfPages]
    .map(([page, edits]) => [page, edits, findingsOfTone(edits, "bad"), findingsOfTone(edits, "warn")])
    .sort((a, b) => b[2] - a[2] || b[3] - a[3] || b[1].length - a[1].length || (a[0] < b[0] ? -1 : 1));
}

function tonePills(edits) {
  return Object.entries(TONE_NOUNS).map(([tone, noun]) => {
    const count = findingsOfTone(edits, tone);
    return count > 0 && h(`span.pill.${tone}`, counted(count, noun));
  });
}

function placeDetails({ text, tag, line }) {
  return h(
    "span.place",
    text && h("q", text),
    code(`<${tag}>`),
    line != null && h("span.line", `line ${line}`),
  );
}

/** A malformed link is shown as written, whatever URL it may resemble. */
const findingUrl = ({ kind, url }) => (kind.name === "bad_url" ? h("span.url", url) : urlLink(url));

function explanation({ message, suggestion }) {
  return h(
    "p.message",
    message,
    suggestion && h("span.suggestion", "Did you mean ", urlLink(suggestion), "?"),
  );
}

function placesLeftOutNote({ places, placeCount }) {
  if (places.length === placeCount) return null;
  return h(
    "p.left-out",
    `Linked from ${counted(placeCount, "place")}; this report holds ${number(places.length)}. `,
    csvCommand(),
    " gives them all.",
  );
}

function findingItem(finding, withKind = false) {
  const place = (found) => h("li", h("span.from", "on"), urlLink(found.page), placeDetails(found));
  const first = finding.kind.place === "page" ? 1 : 3;
  return h(
    "li.finding",
    h("div.head", withKind && kindPill(finding.kind), findingUrl(finding), finding.isNew && newPill()),
    explanation(finding),
    finding.places.length > 0 && h("div.found-on", growingList("ul.places", finding.places, place, first)),
    placesLeftOutNote(finding),
  );
}

function editItem({ finding, place }) {
  return h(
    "li.finding",
    h(
      "div.head",
      kindPill(finding.kind),
      place && findingUrl(finding),
      finding.isNew && newPill(),
      place && placeDetails(place),
    ),
    explanation(finding),
  );
}

function editList(edits, first) {
  const byLine = edits.toSorted((a, b) => (a.place?.line ?? 0) - (b.place?.line ?? 0));
  return growingList("ul.findings", byLine, editItem, first);
}

function groupsByKind(shown) {
  return kinds.map((kind) => {
    const own = shown.filter((finding) => finding.kind === kind);
    return (
      own.length > 0 &&
      h(
        "section.card.group",
        h(
          "header",
          h("h2", dot(kind.tone), kind.title, h("span.badge", number(own.length))),
          h("span.aside", kind.meaning),
        ),
        growingList(
          "ul.findings",
          own,
          (finding) => findingItem(finding),
          own.length === shown.length ? 50 : 10,
        ),
      )
    );
  });
}

function groupsByPage(pages) {
  const group = ([page, edits]) =>
    h(
      "section.card.group",
      h("header", h("h2", urlLink(page), visitLink(page)), h("span.pills", tonePills(edits))),
      editList(edits, 8),
    );
  const cut = findings.some(({ places, placeCount }) => places.length < placeCount);
  return [
    cut && note("Some links stand on more pages than this report holds. ", csvCommand(), " gives them all."),
    growingList("div.stack", pages, group),
  ];
}

function searchText(finding, places) {
  const texts = places.flatMap(({ page, text }) => [page, text]);
  return readable([finding.url, finding.message, ...texts].join(" ")).toLowerCase();
}

/** A finding that matches only through some of its places keeps only those. */
function narrowed(finding, matches) {
  if (matches(searchText(finding, []))) return [finding];
  const places = finding.places.filter((place) => matches(searchText(finding, [place])));
  return places.length ? [{ ...finding, places, placeCount: places.length }] : [];
}

function findingsView(state, remember) {
  const results = h("div.stack");
  const tally = h("span.tally", { role: "status" });

  function update(changes) {
    remember(changes);
    let shown = findings.filter(
      ({ kind, isNew }) => (!state.kind || kind.name === state.kind) && (!state.new || isNew),
    );
    if (state.q) {
      const matches = matcher(state.q);
      shown = shown.flatMap((finding) => narrowed(finding, matches));
    }
    const pages = state.by === "page" && worstFirst(editsByPage(shown));
    fill(tally, counted(shown.length, "finding"), pages && ` on ${counted(pages.length, "page")}`);
    if (!shown.length)
      fill(results, h("div.card", empty(findings.length ? "No finding matches." : "No findings.")));
    else fill(results, pages ? groupsByPage(pages) : groupsByKind(shown));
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
  const kindOptions = kinds.map((kind) => [kind.name, `${kind.title} (${number(kind.count)})`]);
  const toolbar = h(
    "div.toolbar",
    grouping,
    searchBox("Search findings", state.q, (q) => update({ q })),
    choice("Kind", [["", "Every kind"], ...kindOptions], state.kind, (kind) => update({ kind })),
    facts.hasBaseline &&
      choice(
        "Age",
        [
          ["", "New and known"],
          ["1", "Only new"],
        ],
        state.new,
        (value) => update({ new: value }),
      ),
  );
  update({});
  return {
    title: "Findings",
    content: [h("div.heading", h("h1", "Findings"), tally), findingsLeftOutNote(), toolbar, results],
  };
}
