// Files in and out: photos and saved inspections by button, drop or paste, and every download.
import { counted, find, findAll, save } from "../dom.js";
import { SUFFIX, writeFile } from "../state/saved-file.js";
import { TITLE_PAGE } from "../state/store.js";
import { busy, notify, offerUndo } from "./notices.js";

const REPORT_NAMES = {
  pdf: "wallscan-report.pdf",
  csv: "wallscan-findings.csv",
  quantities: "wallscan-quantities.csv",
};

export function downloads({ store, queue, api, source }) {
  /** A file is made of the results on show, so it waits for those that are on their way. */
  const offer = (button, make) => {
    button.onclick = () =>
      busy(store, button, async () => {
        const { id } = store.photo ?? {};
        if (queue.busy) notify(store, "The download starts when every photo is up to date.");
        await queue.settled();
        notify(store);
        const { blob, name, caution } = await make(store.get(id));
        save(blob, name);
        notify(store, caution);
      });
  };
  for (const button of findAll("[data-format]")) {
    const { format } = button.dataset;
    offer(button, async () => ({ ...(await source.report(format, queue)), name: REPORT_NAMES[format] }));
  }
  offer(find("#overlay"), async (photo) => ({ blob: await source.overlay(photo), name: `${photo.name}.overlay.jpg` }));
  for (const button of findAll("[data-paper]")) {
    const fetchCard = () => api.call("v1/marker.pdf", { query: { paper: button.dataset.paper } });
    button.onclick = () => busy(store, button, async () => save(await fetchCard(), "wallscan-marker.pdf"));
  }
  return () => {
    find("#overlay").disabled = !store.view;
    for (const button of findAll("[data-format]"))
      button.disabled = !store.photos.some(({ view, brief }) => view ?? brief);
  };
}

export function intake({ store, queue, source }) {
  const mayClear = () =>
    !store.photos.length ||
    confirm(`This takes ${counted(store.photos.length, "photo")} and your work off the page. Go on?`);

  const take = async (files) => {
    const saved = files.find(({ name }) => name.toLowerCase().endsWith(SUFFIX));
    if (saved && mayClear()) await busy(store, find("#open"), () => source.open(saved));
    const photos = files.filter((file) => file !== saved);
    if (photos.length) source.add(photos);
  };
  for (const button of findAll("[data-opens]")) button.onclick = () => find(`#${button.dataset.opens}`).click();
  for (const input of findAll("header input[type=file]")) {
    input.onchange = () => {
      take([...input.files]);
      input.value = "";
    };
  }
  document.onpaste = (event) => take([...event.clipboardData.files]);
  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        event.preventDefault();
        document.body.classList.toggle("dragging", event.type === "dragover");
        if (event.type === "drop") take([...event.dataTransfer.files]);
      };
  find("#save").onclick = ({ target }) =>
    busy(store, target, async () =>
      save(await writeFile(store, queue), `${store.get(TITLE_PAGE).site || "inspection"}${SUFFIX}`),
    );
  find("#clear").onclick = () => {
    if (!mayClear()) return;
    source.clear();
    store.show({ dialog: null });
    offerUndo(store, "A new inspection is begun.");
  };
  return () => {
    find("#save").disabled = find("#clear").disabled = !store.photos.length;
  };
}
