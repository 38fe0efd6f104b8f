// The middle of the page: the viewers, and whichever tool is on.
//
// A tool may have `render()`, `jobs()`, `scenes(scene)` to show something else than the photo's own findings,
// and what a viewer asks of it: `tap`, `begin`, `drag`, `cancel` and `draw`.
import { find, findAll, onChange } from "../dom.js";
import { pick, pickedFinding } from "../state/review.js";
import { Camera } from "./camera.js";
import { Viewer } from "./viewer.js";

export function stage({ store, source, tools }) {
  const camera = new Camera(() => viewers.forEach((viewer) => viewer.redraw()));
  const viewers = findAll(".viewer").map((frame) => new Viewer(frame, camera));
  const [first] = viewers;
  const picking = { tap: (point) => pick(store, first.findingAt(point)) };

  for (const button of findAll("[data-tool]")) {
    button.onclick = () => {
      const tool = store.screen.tool === button.dataset.tool ? null : button.dataset.tool;
      store.show({ tool, picked: null });
      if (tools[tool]?.tap) first.frame.focus({ preventScroll: true });
    };
  }
  find("#zoom-in").onclick = () => first.zoomBy(2);
  find("#zoom-out").onclick = () => first.zoomBy(1 / 2);
  find("#zoom-fit").onclick = () => camera.fit();

  const fit = onChange((id, width, height) => width && camera.fit([width, height]));
  const frame = onChange((picked) => picked?.box && camera.frame(first.viewport, picked.box));
  const reveal = onChange((name) => name && find(`#${name}-tool`).scrollIntoView({ block: "nearest" }));

  return () => {
    const { photo, view, screen } = store;
    const name = view && screen.tool;
    const tool = tools[name];
    for (const button of findAll("[data-tool]")) {
      Object.assign(button, { ariaPressed: String(button.dataset.tool === name), disabled: !view });
      find(`#${button.dataset.tool}-tool`).hidden = button.dataset.tool !== name;
    }
    document.body.dataset.mode = name ?? "";
    tool?.render();

    const own = { picture: view && store.resultIn(source.pictureSlot(photo))?.blob, view, hidden: screen.hidden };
    const scenes = tool?.scenes?.(own) ?? [{ ...own, picked: pickedFinding(store) }];
    first.frame.classList.toggle("marking", Boolean(tool?.tap));
    for (const [at, viewer] of viewers.entries()) {
      viewer.tool = tool ?? picking;
      viewer.show(scenes[at] ?? {});
    }
    fit(photo?.id, ...((scenes[0].view ?? view)?.size ?? [0, 0]));
    frame(screen.picked);
    reveal(name);
  };
}
