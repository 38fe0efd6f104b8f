// The photo on show against one from another visit, with a slider between them and a list of what changed.
import { element, fill, find, onChange, rebuild, save, say, showBlob } from "../dom.js";
import { busy } from "../panels/notices.js";
import { form as formOf } from "../state/api.js";
import { THIS_TAB } from "../state/store.js";

export function visitsTool(app) {
  const { store, api, source } = app;
  const form = find("#visits-tool");
  const [layer, earlier] = [element("div", { className: "earlier" }), element("img", { alt: "", draggable: false })];
  layer.append(earlier);
  find("#first .viewer").append(layer);

  const setVisit = (fields) =>
    store.editPhoto("Choose the other visit", { visit: { ...store.photo.visit, ...fields } });
  find("#choose-visit").onclick = () => form.other.click();
  form.other.onchange = () => {
    const [file] = form.other.files;
    if (file) setVisit({ file, name: file.name, chosen: Date.now() });
    form.other.value = "";
  };
  form.when.onchange = () => setVisit({ isLater: form.when.value === "later" });
  const slide = () => layer.style.setProperty("--share", `${form.slider.value}%`);
  form.slider.oninput = slide;
  slide();

  /** The service takes a scale only for the earlier photo. */
  const compare = (query, request) => {
    const { file, visit, judged } = store.photo;
    const [before, after] = visit.isLater ? [file, visit.file] : [visit.file, file];
    const options = visit.isLater ? judged.options : source.optionsOf({});
    return api.call("v1/compare", { query: { ...options, ...query }, body: formOf({ before, after }), ...request });
  };
  find("#visits-pdf").onclick = ({ target }) =>
    busy(store, target, async () => save(await compare({ format: "pdf" }), "wallscan-comparison.pdf"));

  const jobs = () => {
    const { id, visit, judged } = store.photo;
    if (!visit?.file) return [];
    const run = async (request) =>
      api.json("page/comparison", { body: formOf({ answer: await compare({}, request) }), ...request });
    const shared = { id: THIS_TAB, onlyToShow: true };
    return [
      { ...shared, field: "comparison", key: JSON.stringify([id, visit.chosen, visit.isLater, judged.options]), run },
      {
        ...shared,
        field: "visit",
        key: `${id} ${visit.chosen}`,
        run: (request) => source.picture(visit.file, request),
      },
    ];
  };
  const results = () => jobs().map((job) => store.resultIn(job));

  const list = onChange((comparison, picked) => {
    const row = ({ text, numbers, box }, at) => {
      const onclick = () => store.show({ picked: { change: at, box } });
      const properties = { className: "finding", name: `change ${at}`, ariaPressed: String(picked === at), onclick };
      return element("li", {}, element("button", properties, element("strong", {}, numbers), " ", text));
    };
    rebuild(find("#changes ol"), () => comparison?.changes.map(row) ?? []);
  });
  const showEarlier = onChange((blob) => showBlob(earlier, blob));

  return {
    jobs,

    /** The later photo with its findings, and the earlier one laid over it. */
    scenes(own) {
      const [comparison, other] = results();
      const laid = comparison?.homography && other;
      form.slider.parentNode.hidden = layer.hidden = !laid;
      if (!laid) return [{ picture: own.picture, view: { ...own.view, findings: [] } }];
      const [before, after] = store.photo.visit.isLater ? [own.picture, other.blob] : [other.blob, own.picture];
      const [[a, b, c], [d, e, f], [g, h, i]] = comparison.homography;
      const [width, height] = comparison.before_size.map((side) => `${side}px`);
      const warp = `matrix3d(${[a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]})`;
      Object.assign(earlier.style, { width, height, transform: `var(--photo-to-screen) ${warp}` });
      showEarlier(before);
      return [{ picture: after, view: comparison.after }];
    },

    render() {
      const { visit } = store.photo;
      const [comparison] = results();
      const error = jobs()
        .map(({ id, field }) => app.queue.stateOf(id, field)?.error)
        .find(Boolean);
      fill(form.when, visit?.isLater ? "later" : "earlier");
      say(find("#choose-visit"), visit?.name ?? "Choose its photo");
      const waiting = visit?.file ? "Comparing…" : "Choose a photo of the same place from another visit.";
      say(find("#visits-verdict"), error?.message ?? comparison?.summary ?? waiting);
      find("#visits-pdf").disabled = !comparison;
      list(comparison, store.screen.picked?.change);
    },
  };
}
