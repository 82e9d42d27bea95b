// What several views show.

function statusTone(status) {
  if (isErrorStatus(status)) return "bad";
  return status >= 300 ? "info" : "good";
}

function rowTone(row) {
  if (health(row) >= BROKEN) return "bad";
  return rows.accepted[row] ? "info" : statusTone(rows.status[row]);
}

const statusName = (status) => (status === NO_ANSWER ? "No answer" : String(status));
const statusPill = (row) =>
  h(`span.pill.${rowTone(row)}`, rows.status[row] === NO_ANSWER ? "fail" : rows.status[row]);
const kindPill = (kind) => h(`span.pill.${kind.tone}`, kind.name);
const dot = (tone) => h(`span.dot.${tone}`);
const code = (text) => h("code", text);

/** Marks what the baseline does not have: a thing that is new, or `count` new ones among `total`. */
function newPill(count, total = count) {
  const text = count < total ? `${number(count)} new` : "new";
  return count > 0 && h("span.pill.fresh", { title: "Not in the baseline" }, text);
}

const newFindingPill = (row) => freshness()[row] > 0 && h("span.pill.fresh", "new finding");

// Tests for the parameters of an address.
const anyText = () => true;
const isKind = (name) => kindsByName.has(name);

/** On the site's own host, the path says enough. */
const shortUrl = (url) => readable(url.startsWith(homeRoot) ? url.slice(homeRoot.length - 1) : url);
const detailRoute = (url) => route("url", { u: url });

/** A URL, which leads to its details if the report has any. */
function urlLink(url) {
  const page = withoutFragment(url);
  if (rowOf(page) === NO_ROW) return h("span.url", shortUrl(url));
  return h("a.url", { href: detailRoute(page) }, shortUrl(url));
}

/** The only place where text from the site becomes an address. */
function visitLink(url, label) {
  if (!/^https?:\/\//.test(url)) return null;
  const attributes = { href: url, target: "_blank", rel: "noopener noreferrer" };
  if (label) return h("a.button", attributes, label, " ↗");
  return h("a.visit", { ...attributes, title: "Open on the site", "aria-label": "Open on the site" }, "↗");
}

function card(title, aside, ...content) {
  return h("section.card", h("header", h("h2", title), aside && h("span.aside", aside)), content);
}

/** A card that holds a list of findings. */
function group(title, aside, ...content) {
  return h("section.card.group", h("header", h("h2", title), aside), content);
}

const heading = (title, tally, actions) => h("div.heading", h("h1", title), tally, actions);
const note = (...content) => h("p.note", content);
const empty = (...content) => h("p.empty", content);

const csvCommand = () => code("crawlkit report OUT --format csv");

/** A crawl that wrote no graph.json still has every URL and link in its database. */
function whereAllUrlsAre() {
  const database = ["the ", code("resources"), " and ", code("links"), " views of ", code("crawl.db")];
  return facts.hasGraph ? [code("graph.json"), " has them all."] : ["All are in ", database, "."];
}

function rowsLeftOutNote() {
  if (rowCount === facts.urls) return null;
  const held = `This report holds ${number(rowCount)} of the ${counted(facts.urls, "URL")}`;
  return note(`${held}: faulty ones first, then those nearest the start. `, whereAllUrlsAre());
}

const lacksPlaces = ({ places, placeCount }) => places.length < placeCount;

/** What the limits took from the findings or from their places, and so from any search among them. */
function findingsLeftOutNote() {
  const placeCount = sum(findings.map((finding) => finding.placeCount));
  const placesHeld = sum(findings.map((finding) => finding.places.length));
  const held = [
    findings.length < findingCount && `${number(findings.length)} of the ${counted(findingCount, "finding")}`,
    placesHeld < placeCount && `${number(placesHeld)} of the ${counted(placeCount, "place")} to edit`,
  ].filter(Boolean);
  if (!held.length) return null;
  return note(`This report holds and searches ${held.join(", and ")}. `, csvCommand(), " gives them all.");
}

/** A list that shows its first items, and more on request. */
function growingList(selector, items, render, first = 25) {
  if (printing) {
    const printed = takePrinted(items);
    return [notPrintedNote(printed, items), h(selector, printed.map(render))];
  }
  const list = h(selector);
  const more = h("button.more", { type: "button", onclick: () => grow(Math.max(first, 100), true) });
  function grow(count, takeFocus) {
    const added = items.slice(list.children.length, list.children.length + count).map(render);
    list.append(...added);
    const left = items.length - list.children.length;
    more.hidden = !left;
    fill(more, `Show more (${number(left)} left)`);
    if (takeFocus) added[0].querySelector("a")?.focus({ preventScroll: true });
  }
  grow(first, false);
  return [list, more];
}

function searchBox(label, value, onChange) {
  return h("input.search", {
    type: "search",
    value,
    placeholder: label,
    "aria-label": label,
    spellcheck: "false",
    autocapitalize: "off",
    oninput: (event) => onChange(event.target.value),
  });
}

const wordsOf = (query) => readable(query).toLowerCase().split(/\s+/).filter(Boolean);

/** A test for texts that hold every word of the query, in any case. */
function matcher(query) {
  const words = wordsOf(query);
  return (lowerCaseText) => words.every((word) => lowerCaseText.includes(word));
}

/** `options` are pairs of a value and its label. A value that none of them has gets an option too. */
function setOptions(select, options, value = "") {
  const all = options.some(([key]) => String(key) === value) ? options : [...options, [value, value]];
  fill(
    select,
    all.map(([key, text]) => h("option", { value: key }, text)),
  );
  select.value = value;
}

function choice(label, options, value, onChange) {
  const select = h("select", { "aria-label": label, onchange: () => onChange(select.value) });
  setOptions(select, options, value);
  return select;
}
