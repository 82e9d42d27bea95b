// Tasks: what to do first, why, and how.

const TASK_COLUMNS = {
  task: (task) => task.rank,
  severity: (task) => task.kind.severity,
  kinds: (task) => Object.keys(task.kinds).join(" "),
  title: (task) => task.title,
  where: (task) => task.extent,
  findings: (task) => task.count,
  pages: (task) => task.pages,
  ...(facts.hasBaseline && { new: (task) => task.fresh }),
  why: (task) => task.kind.reason,
  what_to_do: (task) => task.advice,
};

const taskRoute = (task) => route("findings", { task: task.key });
const taskName = (task) => `${task.title.replaceAll("`", "")}: ${task.extent}`;

/** A task's texts have code, and whatever comes from the site, between backticks. */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));

function guidance({ reason, advice }) {
  return h("p.guidance", reason && h("span.why", `${reason}. `), advice && withCode(`${advice}.`));
}

function examples(task, most) {
  const byUrl = Map.groupBy(task.findings, (finding) => finding.url); // a page may have several of a task's kinds
  const shown = [...byUrl.values()].slice(0, most).map(([first]) => first);
  const more = task.listed - shown.length;
  return h(
    "p.examples",
    shown.map((finding) =>
      h("span.example", findingLink(finding), finding.places.slice(0, 1).map(sourceName)),
    ),
    more > 0 && h("a.rest", { href: taskRoute(task) }, `and ${number(more)} more`),
  );
}

function listedElsewhere({ count, listed }) {
  return count > listed && h("p.examples", `Other tasks list ${number(count - listed)} of these findings.`);
}

function taskItem(task, exampleCount) {
  return h(
    "li.task",
    h(`span.rank.${task.kind.tone}`, task.rank),
    h(
      "div",
      h(
        "h3",
        h("a", { href: taskRoute(task) }, withCode(task.title), " ", h("span.extent", task.extent)),
        h(`span.pill.${task.kind.tone}`, TONE_NOUNS[task.kind.tone]),
        h("span.badge", `removes ${counted(task.count, "finding")}`),
        newPill(task.fresh, task.listed),
      ),
      guidance({ reason: task.kind.reason, advice: task.advice }),
      exampleCount > 0 ? examples(task, exampleCount) : listedElsewhere(task),
    ),
  );
}

function tasksView() {
  const list = growingList("ol.tasks", tasks, (task) => taskItem(task, 5), 100);
  return {
    title: "Tasks",
    content: [
      heading(
        "Tasks",
        h("span.tally", `${counted(tasks.length, "task")} for ${counted(findingCount, "finding")}`),
        listActions("tasks", () => ({ columns: TASK_COLUMNS, items: tasks })),
      ),
      h("div.card", tasks.length ? list : empty("No tasks.")),
    ],
  };
}
