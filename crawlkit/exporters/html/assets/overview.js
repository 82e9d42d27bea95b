// The first screen: the verdict, headline counts and charts.

const REASONS = {
  external: "On other sites",
  follow: "Links were not followed",
  nofollow: "Marked nofollow",
  rule: "No rule follows them",
  filter: "Dropped by a filter",
  skip: "Listed by a skip filter",
  trap: "Crawler traps",
  echo: "Echoes of a trap",
  max_variants: "Over max_variants",
  max_depth: "Deeper than max_depth",
  max_redirects: "Beyond max_redirects",
  robots: "Forbidden by robots.txt",
  private_hosts: "On private addresses",
};

const countOf = (tone) => sum(kinds.filter((kind) => kind.tone === tone).map((kind) => kind.count));

function verdict() {
  const [errors, warnings] = [countOf("bad"), countOf("warn")];
  if (facts.state === "failed") return "The site could not be crawled";
  const soFar = facts.state === "finished" ? "" : " so far";
  if (errors) return `${counted(errors, "problem")} to fix${soFar}`;
  return warnings ? `Nothing broken${soFar}, ${counted(warnings, "warning")}` : `Nothing broken${soFar}`;
}

function crawlLine() {
  const [start, end] = [facts.startedAt, facts.finishedAt].map((time) => new Date(time ?? NaN));
  const format = { dateStyle: "long", timeStyle: "short" };
  return [
    readable(facts.home),
    !isNaN(start) && `crawled ${start.toLocaleString("en-GB", format)}`,
    end > start && `in ${duration(end - start)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function tile(label, value, detail, href, tone = "plain") {
  return h(`a.tile.${tone}`, { href }, h("span.label", label), h("strong", value), h("span.detail", detail));
}

function tiles() {
  const failed = urlsWith(hasFailed);
  const fresh = sum(kinds.map((kind) => kind.fresh));
  const findingsDetail = facts.hasBaseline
    ? `${number(fresh)} new since the baseline`
    : Object.entries(TONE_NOUNS)
        .filter(([tone]) => countOf(tone))
        .map(([tone, noun]) => counted(countOf(tone), noun))
        .join(", ") || "nothing to fix";
  const redirects = urlsWith((status) => status >= 300 && status < 400);
  const { times } = facts;
  return h(
    "div.tiles",
    tile(
      "URLs checked",
      number(facts.urls),
      `${counted(facts.pages, "page")}, ${counted(facts.links, "link")}`,
      route("urls"),
    ),
    tile(
      "Failed URLs",
      number(failed),
      redirects ? `and ${counted(redirects, "redirect")}` : "and no redirects",
      route("urls", { status: "failed" }),
      failed ? "bad" : "plain",
    ),
    tile("Findings", number(findingCount), findingsDetail, route("findings")),
    tile(
      "Median response",
      times ? duration(times.median) : "–",
      times ? `95% within ${duration(times.p95)}` : "nothing answered",
      route("urls", { sort: "-ms" }),
    ),
  );
}

function findingsCard() {
  const bars = kinds.map((kind) => ({
    ...kind,
    label: kind.title,
    href: route("findings", { kind: kind.name }),
    extra: facts.hasBaseline && kind.fresh > 0 && h("span.pill.fresh", `${number(kind.fresh)} new`),
  }));
  const all = kinds.length > 0 && h("a", { href: route("findings") }, "All findings");
  return card("What to fix", all, kinds.length ? barList(bars) : empty("No findings."));
}

function pagesCard() {
  const pages = worstFirst(allEdits());
  if (!pages.length) return null;
  const all = h("a", { href: route("findings", { by: "page" }) }, "All pages");
  const shown = pages.slice(0, Math.max(5, Math.min(kinds.length, 8)));
  return card(
    "Pages to edit first",
    all,
    h(
      "ul.lines",
      shown.map(([page, edits]) => h("li", urlLink(page), h("span.pills", tonePills(edits)))),
    ),
  );
}

function skippedCard() {
  const bars = Object.entries(facts.skipped).map(([reason, count]) => ({
    label: Object.hasOwn(REASONS, reason) ? REASONS[reason] : reason,
    count,
    tone: "muted",
  }));
  if (facts.pending) bars.push({ label: "Still waiting", count: facts.pending, tone: "warn" });
  if (!bars.length) return null;
  return card(
    "Found but not requested",
    "listed in summary.json",
    barList(bars.sort((a, b) => b.count - a.count)),
  );
}

function noticesCard() {
  if (!facts.noticeCount) return null;
  const cut = facts.noticeCount > facts.notices.length;
  return card(
    "Notices",
    cut && `all ${number(facts.noticeCount)} are in summary.json`,
    growingList("ul.notices", facts.notices, (text) => h("li", text), 6),
  );
}

function overviewView() {
  return {
    title: "Overview",
    content: [
      h("div.hero", h("h1", verdict()), h("p", crawlLine())),
      tiles(),
      h(
        "div.cards.three",
        card("Status", null, statusChart()),
        card("Depth", null, depthChart()),
        card("Response time", null, timeChart()),
      ),
      h("div.cards", findingsCard(), pagesCard(), skippedCard(), noticesCard()),
      rowsLeftOutNote(),
      findingsLeftOutNote(),
    ],
  };
}
