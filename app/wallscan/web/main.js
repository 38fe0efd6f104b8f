// Connects the page's parts.
import { Api } from "./api.js";
import { busy, element, find, findAll, notify, save } from "./dom.js";
import { Findings } from "./findings.js";
import { PhotoList, stateOf } from "./photo-list.js";
import { Photos } from "./photos.js";
import { Settings } from "./settings.js";
import { Stage } from "./stage.js";

// One call to /v1/report takes this much; more photos make several files.
const REPORT_PHOTOS = 50;
const REPORT_BYTES = 200 * 2 ** 20;

let current = null;

const api = new Api();
const settings = new Settings(api, ({ optionsChanged, keyChanged }) => {
  if (keyChanged) loadModels();
  if (keyChanged || optionsChanged) photos.redo(photos.all.filter((photo) => optionsChanged || !photo.answer));
});
const photos = new Photos(api, settings, update);
const list = new PhotoList(find("#photos"), choose);
const findings = new Findings(find("#findings"), () => stage.redraw(), (...finding) => pick(...finding, true));
const stage = new Stage(photos, findings.hidden, (defect, region) => pick(defect, region, false));

function loadModels() {
  notify();
  const selects = stage.panes.map(({ select }) => select);
  settings.loadModels(selects).catch((error) => find("#settings").open || notify(error.message));
}

function add(files) {
  const [first] = photos.add(files);
  if (first) choose(first);
}

function choose(photo) {
  current = photo;
  update(photo);
}

/** Refresh the list, and the rest too if the photo that `changed` is the one on show. */
function update(changed) {
  find("#welcome").hidden = photos.all.length > 0;
  find("#workspace").hidden = photos.all.length === 0;
  list.show(photos.worstFirst, current);
  for (const button of findAll("[data-format]")) button.disabled = !photos.all.some((photo) => photo.answer);
  if (changed) find("#status").textContent = `${changed.file.name}: ${changed.error ?? stateOf(changed)}`;
  if (!current || changed !== current) return;
  stage.show(current);
  find("#name").textContent = current.file.name;
  find("#overlay").disabled = !current.answer;
  if (current.answer) findings.show(current.answer);
  else if (current.error) {
    const again = element("button", { onclick: () => (photos.redo([current]), update(current)) }, "Try again");
    findings.showMessage(element("p", { className: "warning" }, current.error), again);
  } else findings.showMessage(element("p", { className: "muted" }, "The findings will show here."));
}

function pick(defect, region, fromList) {
  const row = findings.open(defect, region);
  const panel = find("#findings");
  if (row && panel.scrollHeight > panel.clientHeight) row.parentNode.scrollIntoView({ block: "nearest" });
  stage.pick(region, fromList);
}

async function downloadReport(format) {
  const batches = [];
  for (const photo of photos.worstFirst.filter(({ answer }) => answer)) {
    const last = batches.at(-1);
    const bytes = last?.reduce((sum, { file }) => sum + file.size, photo.file.size);
    if (last && last.length < REPORT_PHOTOS && bytes < REPORT_BYTES) last.push(photo);
    else batches.push([photo]);
  }
  for (const [index, batch] of batches.entries()) {
    const [files, options] = [batch.map(({ file }) => file), batch.map((photo) => photos.optionsOf(photo))];
    const report = await api.report(files, options, { format, title: settings.title });
    save(report, `wallscan-report${batches.length > 1 ? `-${index + 1}` : ""}.${format}`);
  }
  const missing = photos.all.length - batches.flat().length;
  if (missing) notify(`The report leaves out ${missing} of the ${photos.all.length} photos, which are not judged.`);
}

async function downloadOverlay(photo) {
  const overlay = await api.inspect(photo.file, photos.optionsOf(photo), { accept: "image/jpeg" });
  save(overlay, `${photo.file.name}.overlay.jpg`);
}

for (const button of findAll("[data-opens]")) button.onclick = () => find(`#${button.dataset.opens}`).click();
for (const input of findAll("input[type=file]")) {
  input.onchange = () => {
    add(input.files);
    input.value = "";
  };
}
document.onpaste = (event) => add(event.clipboardData.files);
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") add(event.dataTransfer.files);
};
for (const button of findAll("[data-format]")) {
  button.onclick = () => busy(button, () => downloadReport(button.dataset.format));
}
for (const button of findAll("[data-paper]")) {
  button.onclick = () => busy(button, async () => save(await api.marker(button.dataset.paper), "wallscan-marker.pdf"));
}
find("#overlay").onclick = ({ target }) => busy(target, () => downloadOverlay(current));
find("#remove").onclick = () => {
  photos.remove(current);
  choose(photos.worstFirst[0]);
};
find("#notice button").onclick = () => notify();
loadModels();
