// Tasks: what to do first, why, and how.

const TASK_COLUMNS = {
  task: (task) => task.rank,
  severity: (task) => task.kind.severity,
  kind: (task) => task.kind.name,
  title: (task) => task.kind.title,
  where: (task) => task.extent,
  findings: (task) => task.count,
  ...(facts.hasBaseline && { new: (task) => task.fresh }),
  why: (task) => task.kind.reason,
  what_to_do: (task) => task.kind.advice,
};

const taskRoute = (task) => route("findings", { task: task.key });
const taskName = (task) => `${task.kind.title}: ${task.extent}`;

function guidance({ reason, advice }) {
  return h("p.guidance", reason && h("span.why", `${reason}. `), advice && `${advice}.`);
}

function examples(task, most) {
  const shown = task.findings.slice(0, most);
  const more = task.count - shown.length;
  return h(
    "p.examples",
    shown.map((finding) =>
      h("span.example", findingLink(finding), finding.places.slice(0, 1).map(sourceName)),
    ),
    more > 0 && h("a.rest", { href: taskRoute(task) }, `and ${number(more)} more`),
  );
}

function taskItem(task, exampleCount) {
  return h(
    "li.task",
    h(`span.rank.${task.kind.tone}`, task.rank),
    h(
      "div",
      h(
        "h3",
        h("a", { href: taskRoute(task) }, task.kind.title, " ", h("span.extent", task.extent)),
        h(`span.pill.${task.kind.tone}`, TONE_NOUNS[task.kind.tone]),
        newPill(task.fresh, task.count),
      ),
      guidance(task.kind),
      examples(task, exampleCount),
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
