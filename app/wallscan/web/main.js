// Connects the page's parts: one store, one queue of requests, and panels that draw from the store.
import { find, findAll, onChange } from "./dom.js";
import { corrections } from "./panels/corrections.js";
import { dialogs } from "./panels/dialogs.js";
import { downloads, intake } from "./panels/files.js";
import { findingEditor } from "./panels/finding-editor.js";
import { findings } from "./panels/findings.js";
import { notices, notify } from "./panels/notices.js";
import { photoDetails } from "./panels/photo-details.js";
import { photoList } from "./panels/photo-list.js";
import { shortcuts } from "./panels/shortcuts.js";
import { survey } from "./served.js";
import { Api, parse } from "./state/api.js";
import { Inspection } from "./state/inspection.js";
import { Queue } from "./state/queue.js";
import { Store, THIS_TAB } from "./state/store.js";
import { Survey } from "./state/survey.js";
import { drawTool } from "./tools/draw.js";
import { modelsTool } from "./tools/models.js";
import { paintTool } from "./tools/paint.js";
import { scaleTool } from "./tools/scale.js";
import { visitsTool } from "./tools/visits.js";
import { stage } from "./viewer/stage.js";

const ADDRESS_DELAY_MS = 200;

const [store, api] = [new Store(), new Api()];
const source = new (survey ? Survey : Inspection)(store, api);
const app = { store, api, source };
for (const node of findAll(survey ? ".not-survey" : ".survey")) node.hidden = true;
await source.load().catch((error) => notify(store, `${error.message} Then reload this page.`));
store.choose({ id: location.hash.slice(1) });

app.tools = {
  scale: scaleTool(app),
  draw: drawTool(app),
  paint: paintTool(app),
  models: modelsTool(app),
  visits: visitsTool(app),
};

/** Views are kept as blobs, so that thousands take no memory. Only the one on show is read. */
function jobsOnShow() {
  const { id, view } = store.photo ?? {};
  if (!view) return [];
  const run = async () => ({ photo: id, content: { ...(await parse(view.blob)), steps: view.review.steps.length } });
  const ofTool = store.view && app.tools[store.screen.tool]?.jobs?.();
  return [{ id: THIS_TAB, field: "view", key: id + view.key, run }, ...(ofTool ?? [])];
}

function layout() {
  let timer;
  const turnTo = onChange((id) => {
    clearTimeout(timer); // Safari refuses to change the address as often as a held key asks
    timer = setTimeout(() => history.replaceState(null, "", id ? `#${id}` : location.pathname), ADDRESS_DELAY_MS);
    for (const scrolled of [window, find(".scrolls")]) scrolled.scrollTo(0, 0);
  });
  return () => {
    find("#welcome").hidden = survey || store.photos.length > 0;
    find("#workspace").hidden = store.photos.length === 0;
    turnTo(store.photo?.id);
  };
}

app.queue = new Queue(store, source, jobsOnShow);
const panels = [
  layout,
  notices,
  dialogs,
  photoList,
  photoDetails,
  stage,
  findingEditor,
  findings,
  corrections,
  downloads,
  shortcuts,
];
for (const panel of survey ? panels : [...panels, intake]) store.subscribe(panel(app));
