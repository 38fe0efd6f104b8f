// The corrections that can be made to the picked finding.
import { element, find, onChange } from "../dom.js";
import { readNumber } from "../numbers.js";
import { defects } from "../served.js";
import { addStep, pick, pickedFinding, placeOf, reject } from "../state/review.js";

const JOIN_CHOICES = 30;

const gapBetween = ({ box_xyxy: a }, { box_xyxy: b }) =>
  Math.hypot(Math.max(a[0] - b[2], b[0] - a[2], 0), Math.max(a[1] - b[3], b[1] - a[3], 0));

export function findingEditor({ store }) {
  const [rejectButton, relabel, join, gauge, note] = ["#reject", "#relabel", "#join", "#gauge", "#finding-note"].map(
    find,
  );
  let shown = {}; // the photo and finding that the fields belong to, its neighbours, and its note as last entered

  const onSubmit = (form, action) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      action(shown.finding);
    };
  };
  const keepNote = () => {
    const { photo, finding } = shown;
    const text = note.text.value.trim();
    if (!finding || text === shown.note) return;
    shown.note = text;
    addStep(store, `Note on ${finding.number}`, { action: "note", ...placeOf(finding), text }, store.get(photo));
  };

  rejectButton.onclick = () => {
    reject(store, shown.finding);
    pick(store);
  };
  onSubmit(relabel, (finding) => {
    const to = relabel.to.value;
    addStep(store, `Change ${finding.number}`, { action: "relabel", ...placeOf(finding), to });
    pick(store, { ...finding, defect: to });
  });
  onSubmit(join, (finding) => {
    const other = shown.neighbours[join.other.selectedIndex];
    const step = { action: "join", defect: finding.defect, places: [finding.polygon, other.polygon] };
    addStep(store, `Join ${finding.number} and ${other.number}`, step);
  });
  onSubmit(gauge, (finding) => {
    const width_mm = readNumber(gauge.reading);
    if (width_mm)
      addStep(store, `Gauge reading on ${finding.number}`, { action: "gauge", ...placeOf(finding), width_mm });
  });
  onSubmit(note, keepNote);
  note.text.onchange = keepNote;

  // What is being typed stays while the same finding is measured anew.
  const resetFields = onChange((_, isShown, finding = shown.finding) => {
    if (!isShown) return;
    note.text.value = shown.note = finding.note ?? "";
    gauge.reading.value = "";
    gauge.reading.setCustomValidity("");
  });
  const show = onChange((finding, picked) => {
    if (picked !== shown.picked || !finding) keepNote();
    const alike =
      (finding && store.view.findings.filter((each) => each !== finding && each.defect === finding.defect)) ?? [];
    const neighbours = alike.sort((a, b) => gapBetween(a, finding) - gapBetween(b, finding)).slice(0, JOIN_CHOICES);
    shown = { ...shown, photo: store.photo?.id, finding, picked, neighbours };
    resetFields(picked, Boolean(finding));
    if (!finding) return;
    const others = Object.keys(defects).filter((defect) => defect !== finding.defect);
    relabel.to.replaceChildren(...others.map((value) => element("option", { value }, `To ${value}`)));
    join.other.replaceChildren(...neighbours.map(({ number }) => element("option", {}, number)));
    join.hidden = !neighbours.length;
    gauge.hidden = !defects[finding.defect].line;
  });
  return () => show(pickedFinding(store), store.screen.picked);
}
