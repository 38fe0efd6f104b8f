// Two models side by side. Each pane shows only the defects that its own model looks for.
import { fill, findAll, onChange, say } from "../dom.js";
import { modelOptions } from "../panels/dialogs.js";
import { form } from "../state/api.js";
import { THIS_TAB } from "../state/store.js";

export function modelsTool(app) {
  const { store, api, source } = app;
  const panes = findAll("figcaption").map((caption) => [
    caption.querySelector("select"),
    caption.querySelector("span"),
  ]);
  const catalogue = () => store.get(THIS_TAB).catalogue;
  const nameOf = ({ name, version }) => `${name}:${version}`;

  /** Until the inspector chooses: the model that judged the photo, and another that knows its worst defect. */
  const chosen = () => {
    if (store.screen.models) return store.screen.models;
    const [used] = store.view.models;
    const others = catalogue()?.models.filter((model) => nameOf(model) !== used) ?? [];
    const rival = others.find(({ tasks }) => tasks.join().includes(store.view.groups[0]?.defect)) ?? others[0];
    return [used, rival ? nameOf(rival) : used];
  };

  const jobs = () =>
    chosen().map((model, at) => {
      const { id, file, judged } = store.photo;
      const run = async (request) => {
        const answer = await source.inspect(file, { ...judged.options, model }, undefined, request);
        return { view: await api.json("page/view", { query: { model }, body: form({ answer }), ...request }) };
      };
      return {
        id: THIS_TAB,
        field: `model${at}`,
        key: JSON.stringify([id, judged.options, model]),
        onlyToShow: true,
        run,
      };
    });

  for (const [at, [select]] of panes.entries())
    select.onchange = () => store.show({ models: chosen().with(at, select.value) });
  const list = onChange((models = []) => panes.forEach(([select]) => select.replaceChildren(...modelOptions(models))));

  return {
    jobs,
    scenes: (own) => jobs().map((job) => ({ ...own, view: store.resultIn(job)?.view })),

    render() {
      list(catalogue()?.models);
      for (const [at, job] of jobs().entries()) {
        const [select, caption] = panes[at];
        fill(select, chosen()[at]);
        say(
          caption,
          store.resultIn(job)?.view.summary ?? app.queue.stateOf(job.id, job.field)?.error?.message ?? "Inspecting…",
        );
      }
    },
  };
}
