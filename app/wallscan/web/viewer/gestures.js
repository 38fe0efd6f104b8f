// Mouse, touch and keyboard on a viewer: pan, zoom, tap, and strokes for a tool that paints.
const TAP_SLOP_PX = 6;
const KEY_STEP_PX = 40;
const FINE_KEY_STEP_PX = 2;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

/** `viewer.tool` has `tap(point, scale)`, and may have `begin`, `drag` and `cancel` to take over one-finger drags. */
export function listenForGestures(viewer) {
  const { frame, camera } = viewer;
  const pointers = new Map();
  let start = null; // where a press began, for as long as it may still be a tap
  let painting = false;

  const place = (event) => {
    const box = frame.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const inPhoto = (point) => [camera.toPhoto(viewer.viewport, point), camera.scale(viewer.viewport)];

  frame.onpointerdown = (event) => {
    frame.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    if (painting) viewer.tool.cancel?.();
    const first = pointers.size === 1 && event.button === 0;
    painting = first && "begin" in viewer.tool;
    start = first && !painting ? place(event) : null;
    if (painting) viewer.tool.begin(...inPhoto(place(event)));
  };

  frame.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), place(event)];
    if (!before || (start && distance(start, now) < TAP_SLOP_PX)) return;
    start = null;
    const other = [...pointers.values()].find((point) => point !== before);
    pointers.set(event.pointerId, now);
    if (painting) viewer.tool.drag?.(...inPhoto(now));
    else if (!other) camera.move(viewer.viewport, before, now);
    else {
      const factor = (distance(now, other) + 1) / (distance(before, other) + 1);
      camera.move(viewer.viewport, middle(before, other), middle(now, other), factor);
    }
  };

  frame.onpointerup = frame.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (start && event.type === "pointerup") viewer.tool.tap?.(...inPhoto(start));
    [start, painting] = [null, false];
  };

  // A tap may scroll the page. The click that the browser makes of it would then press whatever has moved there.
  frame.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());

  frame.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    camera.move(viewer.viewport, place(event), place(event), Math.exp(-pixels / 400));
  };

  frame.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.shiftKey ? FINE_KEY_STEP_PX : KEY_STEP_PX;
    if (event.key in ARROWS)
      camera.move(
        viewer.viewport,
        [0, 0],
        ARROWS[event.key].map((way) => way * step),
      );
    else if (["+", "=", "-"].includes(event.key)) viewer.zoomBy(event.key === "-" ? 1 / 1.5 : 1.5);
    else if (event.key === "0") camera.fit();
    else if (["Enter", " "].includes(event.key)) viewer.tool.tap?.(...inPhoto(viewer.viewport.map((side) => side / 2)));
    else return;
    event.preventDefault();
  };
}
