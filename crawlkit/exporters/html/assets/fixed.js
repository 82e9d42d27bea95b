// What the baseline had and this crawl no longer has.

const FIXED_COLUMNS = {
  kind: (finding) => finding.kind.name,
  url: (finding) => finding.url,
  message: (finding) => finding.message,
  found_on: ({ place }) => place?.page,
  line: ({ place }) => place?.line,
  text: ({ place }) => place?.text,
};
const FIXED_PARAMETERS = { q: anyText, kind: isKind };

const fixedTotal = facts.fixedCount + facts.fixedPlaceCount;

function fixedItem({ url, message }) {
  return h("li.finding", h("div.head", urlLink(url)), message && h("p.message", `Was: ${message}`));
}

/** The fixed places of one finding that remains. */
function partlyFixedItem(own) {
  const places = own.map(({ place }) => place);
  return h(
    "li.finding",
    h("div.head", findingLink(own[0]), h("span.pill.good", `${counted(own.length, "place")} fixed`)),
    h("div.found-on", growingList("ul.places", places, placeItem, 3)),
  );
}

function partlyFixedGroup(places) {
  const byFinding = [...Map.groupBy(places, ({ kind, url }) => `${kind.name} ${url}`).values()];
  return group(
    [dot("good"), "Partly fixed", h("span.badge", number(byFinding.length))],
    h("span.aside", "These findings remain in other places"),
    growingList("ul.findings", byFinding, partlyFixedItem),
  );
}

function fixedView(state, remember) {
  const [results, tally] = [h("div.stack"), h("span.tally", { role: "status" })];
  const kindMenu = choice("Kind", [], state.kind, (kind) => update({ kind }));
  const held = [...fixed, ...fixedPlaces];
  let shown = [];

  function update(changes) {
    remember(changes);
    const matches = matcher(state.q ?? "");
    const found = held.filter((each) => matches(searchText(each, each.place ? [each.place] : [])));
    shown = found.filter(({ kind }) => !state.kind || kind.name === state.kind);
    setOptions(kindMenu, kindOptions(found, state.kind), state.kind);
    const { gone = [], places = [] } = Object.groupBy(shown, ({ place }) => (place ? "places" : "gone"));
    const placesFixed = places.length > 0 && `, ${counted(places.length, "place")} fixed`;
    fill(tally, `${counted(gone.length, "finding")} gone since the baseline`, placesFixed);
    const groups = [...Map.groupBy(gone, ({ kind }) => kind)].map(([kind, own]) =>
      group(
        [dot("good"), kind.title, h("span.badge", number(own.length))],
        null,
        growingList("ul.findings", own, fixedItem),
      ),
    );
    if (places.length) groups.push(partlyFixedGroup(places));
    const nothing = held.length ? "No fixed finding matches." : "Nothing is known to be fixed.";
    fill(results, groups.length ? groups : h("div.card", empty(nothing)));
  }

  update({});
  const partial = held.length < fixedTotal;
  return {
    title: "Fixed",
    content: [
      heading(
        "Fixed",
        tally,
        listActions("fixed", () => ({ columns: FIXED_COLUMNS, items: shown, partial })),
      ),
      (facts.state !== "finished" || facts.pending > 0) &&
        note("The crawl was cut short, so it cannot tell what was fixed from what it missed."),
      partial &&
        note(
          `This report holds ${number(held.length)} of the ${number(fixedTotal)}. `,
          code("crawlkit report OUT --format xlsx"),
          " has all the findings, and ",
          code("crawlkit diff"),
          " the places.",
        ),
      h(
        "div.toolbar",
        searchBox("Search fixed findings", state.q, (q) => update({ q })),
        kindMenu,
      ),
      results,
    ],
  };
}
