// The frame around the views. The address after "#" says all that is shown, so any view can be linked to.

// Name -> the view, and a test for each parameter that its address may have.
const VIEWS = new Map([
  ["", [overviewView, {}]],
  ["tasks", [tasksView, {}]],
  ["findings", [findingsView, FINDINGS_PARAMETERS]],
  ["finding", [findingView, FINDING_PARAMETERS]],
  ["urls", [urlsView, URLS_PARAMETERS]],
  ["url", [detailView, { u: anyText }]],
  ["structure", [structureView, STRUCTURE_PARAMETERS]],
]);
const TABS = [
  ["", "Overview"],
  ["tasks", "Tasks", tasks.length],
  ["findings", "Findings", findingCount],
  ["urls", "URLs", facts.urls],
  ["structure", "Structure"],
];
if (facts.fixedCount !== null) {
  VIEWS.set("fixed", [fixedView, FIXED_PARAMETERS]);
  TABS.splice(3, 0, ["fixed", "Fixed", fixedTotal]);
}
if (textChanges) {
  VIEWS.set("changes", [changesView, CHANGES_PARAMETERS]);
  TABS.splice(-2, 0, ["changes", "Changes", changeCount]);
}
const VISITS_KEPT = 20;
const THEME_KEY = "crawlkit-theme";

const byId = (id) => document.getElementById(id);
// Entry of the history -> its view as it was left, so that going back finds it scrolled and unfolded.
const visits = new Map();
let current = null;

/** The view that the address names, its parameters, and the parts of the address that mean nothing here. */
function readAddress() {
  const [, wanted, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  const name = VIEWS.has(wanted) ? wanted : "";
  const [, tests] = VIEWS.get(name);
  const [state, unknown] = [{}, name === wanted ? [] : [wanted]];
  for (const [key, value] of new URLSearchParams(query)) {
    if (!Object.hasOwn(tests, key) || (value && !tests[key](value))) unknown.push(`${key}=${value}`);
    else if (value) state[key] = value;
  }
  return { name, state, unknown };
}

function unknownNote(unknown) {
  if (!unknown.length) return null;
  return h(
    "p.banner.warn",
    { role: "alert" },
    h("strong", "Unknown in this report, and ignored: "),
    unknown.map((part) => [code(part), " "]),
  );
}

function visitOfAddress() {
  const { name, state, unknown } = readAddress();
  const [build] = VIEWS.get(name);
  const id = Math.random();
  history.replaceState(id, "");
  const remember = (changes) => {
    if (!Object.keys(changes).length) return;
    history.replaceState(id, "", route(name, Object.assign(state, changes)));
    clearOutcome();
  };
  const view = build(state, remember);
  const element = h("div", unknownNote(unknown), view.content);
  visits.set(id, { tab: name, ...view, element, rebuild: () => build(state, remember), scrollY: 0 });
  if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);
  return visits.get(id);
}

function show() {
  const previous = current;
  if (previous) Object.assign(previous, { scrollY, focused: document.activeElement });
  current = visits.get(history.state) ?? visitOfAddress();
  document.title = `${printable(current.title)} · ${siteName}`;
  TABS.forEach(
    ([name], index) => (byId("tabs").children[index].ariaCurrent = name === current.tab ? "page" : null),
  );
  byId("view").replaceChildren(current.element);
  current.onShow?.();
  scrollTo(0, current.scrollY);
  if (previous)
    (current.element.contains(current.focused ?? null) ? current.focused : byId("view")).focus({
      preventScroll: true,
    });
}

function banners() {
  const selection =
    facts.selection && h("p.banner.info", h("strong", "This report holds only "), `${facts.selection}.`);
  return [stateBanner(), selection];
}

function stateBanner() {
  if (facts.state === "finished") {
    return (
      facts.pending > 0 &&
      h(
        "p.banner.info",
        h("strong", "The crawl reached its limit"),
        ` (${facts.finishReason}), so ${counted(facts.pending, "URL")} went unchecked.`,
      )
    );
  }
  if (facts.state === "failed") {
    return h(
      "p.banner.bad",
      { role: "alert" },
      h("strong", "The crawl failed: "),
      facts.failure ?? "no start URL gave a 2xx",
    );
  }
  return h(
    "p.banner.warn",
    { role: "alert" },
    h("strong", "The crawl was interrupted"),
    ` (${facts.finishReason}) with ${counted(facts.pending, "URL")} still waiting, so this report is partial. `,
    "Run it again with ",
    code("--resume"),
    " to finish it.",
  );
}

/** A report in a sandboxed frame has no storage. There, a chosen theme lasts until the page is left. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** The theme follows the system, unless the reader has chosen the other one. */
function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  let chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  const apply = () => {
    document.documentElement.dataset.theme = chosen ?? systemTheme();
    byId("theme").ariaPressed = document.documentElement.dataset.theme === "dark";
  };
  apply();
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? null : other;
    withStorage((storage) => (chosen ? storage.setItem(THEME_KEY, chosen) : storage.removeItem(THEME_KEY)));
    apply();
  });
}

function searchOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  if (!document.querySelector("input.search")) {
    history.pushState(null, "", route("urls"));
    show();
  }
  document.querySelector("input.search").focus();
}

setUpTheme();
fill(byId("site"), siteName);
fill(
  byId("tabs"),
  TABS.map(([name, label, count]) =>
    h("a", { href: route(name) }, label, count > 0 && h("span.badge", number(count))),
  ),
);
fill(byId("banner"), banners());
fill(byId("footer"), `Made by crawlkit ${facts.version}. Press `, h("kbd", "/"), " to search.");
history.scrollRestoration = "manual";
addEventListener("popstate", show);
addEventListener("beforeprint", () => fill(byId("printout"), printout(current.rebuild)));
addEventListener("afterprint", () => fill(byId("printout")));
addEventListener("keydown", searchOnSlash);
show();
