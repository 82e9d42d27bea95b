// The first screen: the verdict, the first tasks, headline counts and charts.

const countOf = (tone) => sum(kinds.filter((kind) => kind.tone === tone).map((kind) => kind.count));

/** Only a whole crawl, with all its findings, can say that nothing is broken. */
function verdict() {
  const [errors, warnings] = [countOf("bad"), countOf("warn")];
  if (facts.state === "failed") return "The site could not be crawled";
  if (errors) return `${counted(errors, "problem")} to fix${facts.cutShort ? " so far" : ""}`;
  let good = facts.cutShort ? "Only part of the site was checked" : "Nothing broken";
  if (facts.selection) good = "No problem among these findings";
  return warnings ? `${good}, ${counted(warnings, "warning")}` : good;
}

function crawlLine() {
  const [start, end] = [facts.startedAt, facts.finishedAt].map((time) => new Date(time ?? NaN));
  return [
    readable(facts.home),
    !isNaN(start) && `crawled ${dateAndTime(start)}`,
    end > start && `in ${duration(end - start)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function tile(label, value, detail, href, tone = "plain") {
  return h(`a.tile.${tone}`, { href }, h("span.label", label), h("strong", value), h("span.detail", detail));
}

function tiles() {
  const failed = urlsWith(({ tone }) => tone === "bad");
  const fresh = sum(kinds.map((kind) => kind.fresh));
  const findingsDetail = facts.hasBaseline
    ? [
        `${number(fresh)} new since the baseline`,
        facts.fixedCount && `${number(facts.fixedCount)} fixed`,
        facts.fixedPlaceCount && `${counted(facts.fixedPlaceCount, "place")} fixed`,
        facts.uncomparedCount && `${number(facts.uncomparedCount)} not compared`,
      ]
        .filter(Boolean)
        .join(", ")
    : Object.entries(TONE_NOUNS)
        .filter(([tone]) => countOf(tone))
        .map(([tone, noun]) => counted(countOf(tone), noun).replace(" ", "\xa0"))
        .join(", ") || "nothing to fix";
  const redirects = urlsWith(({ status }) => status >= 300 && status < 400);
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
    extra: newPill(kind.fresh, kind.count),
  }));
  return (
    kinds.length > 0 &&
    card("Findings by kind", h("a", { href: route("findings") }, "All findings"), barList(bars))
  );
}

function tasksCard() {
  const all = h(
    "a",
    { href: route("tasks") },
    tasks.length > facts.leadingTasks ? `All ${tasks.length} tasks` : "All tasks",
  );
  const items = tasks.slice(0, facts.leadingTasks).map((task) => taskItem(task, 2));
  return card("What to do first", all, h("ol.tasks", items));
}

function pagesCard() {
  const toEdit = [...rows.url.keys()].filter((row) => totalOfTones(countsOfRow(row)));
  const pages = ranked(toEdit, (row) => pageRanks(countsOfRow(row), row));
  if (!pages.length) return null;
  const all = h("a", { href: route("findings", { by: "page" }) }, "All pages");
  const shown = pages.slice(0, Math.max(5, Math.min(kinds.length, 8)));
  return card(
    "Pages to edit first",
    all,
    h(
      "ul.lines",
      shown.map((row) => h("li", urlLink(rows.url[row]), tonePills(countsOfRow(row)))),
    ),
  );
}

function uncheckedCard() {
  const bars = facts.unchecked.map(([words, count]) => ({
    label: words[0].toUpperCase() + words.slice(1),
    count,
    tone: "muted",
  }));
  return bars.length > 0 && card("Found but not checked", "listed in summary.json", barList(bars));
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
      h("div.hero", h("h1", verdict()), h("p", crawlLine()), h("p.unchecked", `${facts.uncheckedSentence}.`)),
      tasks.length ? h("div.lead", tasksCard(), tiles()) : tiles(),
      h(
        "div.cards.three",
        card("Status", null, statusChart()),
        card("Depth", null, depthChart()),
        card("Response time", null, timeChart()),
      ),
      h("div.cards", findingsCard(), pagesCard(), uncheckedCard(), noticesCard()),
      rowsLeftOutNote(),
      findingsLeftOutNote(),
    ],
  };
}
