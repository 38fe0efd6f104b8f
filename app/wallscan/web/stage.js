// The middle of the page: the viewers, the tools, and two models side by side.
import { Camera } from "./camera.js";
import { find, findAll } from "./dom.js";
import { PaintTool, ScaleTool } from "./tools.js";
import { Viewer } from "./viewer.js";
import { verdict } from "./wording.js";

const TAP_REACH_SCREEN_PX = 12;

export class Stage {
  #photo = null;
  #mode = null; // or "scale", "paint" or "compare"
  #camera = new Camera(() => this.redraw());

  constructor(photos, hidden, onTapFinding) {
    Object.assign(this, { photos, onTapFinding });
    this.panes = findAll("#panes figure").map((figure) => ({
      figure,
      viewer: new Viewer(figure.querySelector(".viewer"), this.#camera, hidden),
      select: figure.querySelector("select"),
      caption: figure.querySelector("figcaption span"),
    }));
    this.viewer = this.panes[0].viewer;
    const apply = async (changes) => {
      const mode = this.#mode;
      await photos.change(this.#photo, changes);
      this.#setMode(null);
      find(`[data-tool=${mode}]`).focus();
    };
    this.tools = { scale: new ScaleTool(apply, () => this.redraw()), paint: new PaintTool(apply, () => this.redraw()) };
    for (const button of findAll("[data-tool]")) {
      button.onclick = () => this.#setMode(this.#mode === button.dataset.tool ? null : button.dataset.tool, true);
    }
    for (const pane of this.panes) pane.select.onchange = () => this.#compare(pane);
    find("#stage").addEventListener("keydown", ({ key }) => key === "Escape" && this.#setMode(null));
    find("#zoom-in").onclick = () => this.viewer.zoomBy(2);
    find("#zoom-out").onclick = () => this.viewer.zoomBy(1 / 2);
    find("#zoom-fit").onclick = () => this.#camera.fit();
    this.#setMode(null);
  }

  show(photo) {
    const { width, height } = photo?.answer?.photo ?? { width: 1, height: 1 };
    if (photo !== this.#photo || width !== this.#camera.size[0]) this.#camera.fit([width, height]);
    this.#photo = photo;
    for (const button of findAll("[data-tool], .zoom button")) button.disabled = !photo?.answer;
    this.#setMode(photo?.answer && this.#mode === "compare" ? "compare" : null);
  }

  redraw() {
    for (const { viewer } of this.panes) viewer.redraw();
  }

  /** Mark a finding; with `zoom`, bring it into view too. */
  pick(region, zoom) {
    this.viewer.picked = region;
    if (zoom) {
      this.#camera.frame(this.viewer.viewport, region.box_xyxy);
      this.viewer.frame.scrollIntoView({ block: "nearest" });
    }
    this.redraw();
  }

  #setMode(mode, byButton = false) {
    const [photo, comparing] = [this.#photo, mode === "compare"];
    this.#mode = mode;
    for (const button of findAll("[data-tool]")) button.ariaPressed = String(button.dataset.tool === mode);
    for (const [name, tool] of Object.entries(this.tools)) tool.panel.hidden = name !== mode;
    this.tools[mode]?.open(photo);
    this.panes[1].figure.hidden = this.panes[0].select.parentNode.hidden = !comparing;
    this.viewer.frame.classList.toggle("marking", mode in this.tools);
    if (byButton && mode in this.tools) this.viewer.frame.focus({ preventScroll: true });
    if (byButton && comparing) this.#chooseTwoModels();
    for (const pane of this.panes) {
      const tap = (point, scale) =>
        comparing || this.onTapFinding(...this.viewer.findingAt(point, TAP_REACH_SCREEN_PX / scale));
      Object.assign(pane, { asked: null }).viewer.tool = this.tools[mode] ?? { tap };
      if (comparing) this.#compare(pane);
      else pane.viewer.show(photo?.answer && photo.url, photo?.answer);
    }
  }

  #chooseTwoModels() {
    const [first, second] = this.panes.map(({ select }) => select);
    const used = this.#photo.answer.models.map(({ name, version }) => `${name}:${version}`);
    const others = [...second.options].filter(({ value }) => value && !used.includes(value));
    first.value = this.photos.settings.options.model ?? "";
    const [defect] = this.#photo.answer.labels;
    if (!second.value) second.value = (others.find(({ text }) => text.includes(defect)) ?? others[0])?.value ?? "";
  }

  async #compare(pane) {
    const photo = this.#photo;
    const usual = this.photos.optionsOf(photo);
    const asked = (pane.asked = { ...usual, model: pane.select.value || undefined });
    pane.viewer.show(photo.url, null);
    pane.caption.textContent = "Inspecting";
    try {
      const answer = asked.model === usual.model ? photo.answer : await this.photos.api.inspect(photo.file, asked);
      if (pane.asked !== asked) return;
      pane.viewer.show(photo.url, answer);
      pane.caption.textContent = verdict(answer);
    } catch (error) {
      if (pane.asked === asked) pane.caption.textContent = error.message;
    }
  }
}
