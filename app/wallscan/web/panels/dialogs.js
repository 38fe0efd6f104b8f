// The dialogs for the settings and the report's title page. What is entered counts at once, however they are left.
import { element, fill, find, findAll, onChange, say } from "../dom.js";
import { SETTINGS, THIS_TAB, TITLE_PAGE } from "../state/store.js";

export const modelOptions = (models) =>
  models.map(({ name, version, tasks }) =>
    element("option", { value: `${name}:${version}` }, `${name} ${version}${tasks.length > 1 ? "" : ` (${tasks})`}`),
  );

export function dialogs({ store, queue, api }) {
  for (const button of findAll("[data-dialog]")) button.onclick = () => store.show({ dialog: button.dataset.dialog });
  for (const dialog of findAll("dialog")) dialog.onclose = () => dialog.open || store.show({ dialog: null });
  const open = onChange((id) => {
    for (const dialog of findAll("dialog"))
      if (dialog.open !== (dialog.id === id)) dialog[dialog.open ? "close" : "showModal"]();
  });

  const forms = { [SETTINGS]: findAll("#settings [name]"), [TITLE_PAGE]: findAll("#report [name]") };
  for (const [id, fields] of Object.entries(forms)) {
    for (const field of fields) field.oninput = () => store.change({ [id]: { [field.name]: field.value } });
  }

  // The key is no part of the inspection, and is kept for this tab only.
  const key = find("#key");
  key.value = api.key;
  key.onchange = () => {
    if (!key.reportValidity()) return;
    api.key = key.value.trim();
    store.show({ keyAdvice: null });
    queue.retry();
  };
  api.onKeyRefused = () => {
    const advice = api.key ? "That API key was not accepted." : "This service needs an API key.";
    if (!store.screen.keyAdvice)
      store.show({ dialog: "settings", keyAdvice: `${advice} Its operator can give you one.` });
  };

  const listModels = onChange((models, chosen) => {
    const options = modelOptions(models ?? []);
    if (chosen && !options.some(({ value }) => value === chosen)) options.push(element("option", {}, chosen));
    find("[name=model]").replaceChildren(element("option", { value: "" }, "Default for each defect"), ...options);
  });

  return () => {
    listModels(store.get(THIS_TAB).catalogue?.models, store.get(SETTINGS).model);
    for (const [id, fields] of Object.entries(forms)) {
      for (const field of fields) fill(field, store.get(id)[field.name] ?? field.options?.[0].value);
    }
    say(find("#key-advice"), store.screen.keyAdvice);
    open(store.screen.dialog);
  };
}
