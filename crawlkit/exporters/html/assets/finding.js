// One finding: as an item of a list, as rows of an export, and at an address of its own.

// An item is a finding and one of its places, or the finding alone if it has none.
const FINDING_COLUMNS = {
  kind: ({ finding }) => finding.kind.name,
  severity: ({ finding }) => finding.kind.severity,
  url: ({ finding }) => finding.url,
  message: ({ finding }) => finding.message,
  suggestion: ({ finding }) => finding.suggestion,
  source: ({ place }) => place?.source,
  found_on: ({ place }) => place?.page,
  line: ({ place }) => place?.line,
  written: ({ place }) => place?.written,
  text: ({ place }) => place?.text,
  tag: ({ place }) => place?.tag,
  ...(facts.hasBaseline && { is_new: isNewEdit }),
};
const FINDING_PARAMETERS = { kind: anyText, u: anyText };

const findingRoute = ({ kind, url }) => route("finding", { kind: kind.name, u: url });

/** A malformed link is shown as written, whatever URL it may resemble. */
const findingName = ({ kind, url }) => (kind.name === "bad_url" ? url : shortUrl(url));
const findingLink = (finding) => h("a.url", { href: findingRoute(finding) }, findingName(finding));

/** The link as the page has it, since a redirect may stand between that and the finding's URL. */
function placeDetails({ text, tag, line, written, source }) {
  return h(
    "span.place",
    text && h("q", text),
    h("code.written", `<${tag}>`, written && ` ${written}`),
    !source && line != null && h("span.line", `line ${line}`),
  );
}

const sourceName = ({ source }) => source && h("strong.source", source);

function placeItem(place) {
  return h(
    "li",
    sourceName(place),
    h("span.from", "on"),
    urlLink(place.page),
    newPill(place.isNew),
    placeDetails(place),
  );
}

function explanation({ message, suggestion }) {
  return h(
    "p.message",
    message,
    suggestion && h("span.suggestion", "Did you mean ", urlLink(suggestion), "?"),
  );
}

function placesLeftOutNote(finding) {
  if (!lacksPlaces(finding)) return null;
  return h(
    "p.left-out",
    `Linked from ${counted(finding.placeCount, "place")}; this report holds ${number(finding.places.length)}. `,
    csvCommand(),
    " gives them all.",
  );
}

/** A known finding that has gained links says so; it is not new itself. */
function findingAge({ isNew, placeCount, newPlaceCount }) {
  if (!isNew || newPlaceCount === placeCount || !newPlaceCount) return newPill(isNew);
  return h("span.pill.fresh", counted(newPlaceCount, "new place"));
}

function findingItem(finding, withKind = false) {
  return h(
    "li.finding",
    h("div.head", withKind && kindPill(finding.kind), findingLink(finding), findingAge(finding)),
    explanation(finding),
    finding.places.length > 0 && h("div.found-on", growingList("ul.places", finding.places, placeItem, 3)),
    placesLeftOutNote(finding),
  );
}

function editItem(edit) {
  const { finding, place } = edit;
  return h(
    "li.finding",
    h(
      "div.head",
      kindPill(finding.kind),
      place && findingLink(finding),
      newPill(isNewEdit(edit)),
      place && [sourceName(place), placeDetails(place)],
    ),
    explanation(finding),
  );
}

/** The new ones first, then the gravest, and then from the top of the page down. */
function inOrder(edits) {
  const gravity = ({ finding }) => Object.keys(TONE_NOUNS).indexOf(finding.kind.tone);
  const line = ({ place }) => place?.line ?? 0;
  return edits.toSorted(
    (a, b) => isNewEdit(b) - isNewEdit(a) || gravity(a) - gravity(b) || line(a) - line(b),
  );
}

const editList = (edits) => growingList("ul.findings", inOrder(edits), editItem, 8);

function findingView({ kind: name, u: url = "" }) {
  const isIt = (other) => other.kind.name === name && other.url === url;
  const finding = findings.find(isIt);
  if (!finding) {
    const title = fixed.some(isIt) ? "This finding was fixed" : "This finding is not in the report";
    return {
      title,
      tab: "findings",
      content: [h("div.hero", h("h1", title), h("p", url)), findingsLeftOutNote()],
    };
  }
  const { kind, task, places } = finding;
  const page = withoutFragment(url);
  const list = () => ({ columns: FINDING_COLUMNS, items: editsOf(finding), partial: lacksPlaces(finding) });
  return {
    title: `${kind.title}: ${findingName(finding)}`,
    tab: "findings",
    content: [
      h(
        "div.detail-head",
        h(
          "div.hero",
          h("h1", kindPill(kind), h("span", findingName(finding)), findingAge(finding)),
          explanation(finding),
        ),
        listActions(kind.name, list),
      ),
      h(
        "div.stack",
        card(
          "What to do",
          rowOf(page) !== NO_ROW && h("a", { href: detailRoute(page) }, "About this URL"),
          guidance(kind),
          h(
            "p.examples",
            `Part of task ${task.rank},`,
            h("a.url", { href: taskRoute(task) }, taskName(task)),
          ),
          task.key !== kind.name && guidance({ advice: task.advice }), // a task without a cause is named for its kind
        ),
        places.length > 0 &&
          card(
            "Where to edit",
            counted(finding.placeCount, "place"),
            growingList("ul.places", places, placeItem, 50),
            placesLeftOutNote(finding),
          ),
      ),
    ],
  };
}
