// The corrections that can be made to the picked finding.
import { element, find, onChange } from "../dom.js";
import { readNumber } from "../numbers.js";
import { defects } from "../served.js";
import { addStep, pick, pickedFinding, placeOf, reject } from "../state/review.js";

const JOIN_CHOICES = 30;

const gapBetween = ({ box_xyxy: a }, { box_xyxy: b }) =>
  Math.hypot(Math.max(a[0] - b[2], b[0] - a[2], 0), Math.max(a[1] - b[3], b[1] - a[3], 0));

export function findingEditor({ store }) {
  const [relabel, join, gauge, note] = ["#relabel", "#join", "#gauge", "#finding-note"].map(find);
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

  find("#reject").onclick = () => {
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
    if (!width_mm) return;
    addStep(store, `Gauge reading on ${finding.number}`, { action: "gauge", ...placeOf(finding), width_mm });
  });
  onSubmit(note, keepNote);
  note.text.onchange = keepNote;

  const show = onChange((finding, picked) => {
    const isAnother = picked !== shown.picked;
    if (isAnother || !finding) keepNote();
    shown = { ...shown, photo: store.photo?.id, finding, picked };
    if (isAnother) gauge.reset();
    if (!finding) return;
    // What is being typed or chosen stays while the same finding is measured anew.
    if (isAnother || note.text.value.trim() === shown.note) note.text.value = shown.note = finding.note ?? "";
    const alike = store.view.findings.filter((each) => each !== finding && each.defect === finding.defect);
    shown.neighbours = alike.sort((a, b) => gapBetween(a, finding) - gapBetween(b, finding)).slice(0, JOIN_CHOICES);
    const others = Object.keys(defects).filter((defect) => defect !== finding.defect);
    const offer = (menu, values, label) => {
      const chosen = menu.value;
      menu.replaceChildren(...values.map((value) => element("option", { value }, label(value))));
      if (!isAnother && values.includes(chosen)) menu.value = chosen;
    };
    const numbers = shown.neighbours.map(({ number }) => number);
    offer(relabel.to, others, (defect) => `To ${defect}`);
    offer(join.other, numbers, String);
    join.hidden = !alike.length;
    gauge.hidden = !defects[finding.defect].line;
  });
  return () => show(pickedFinding(store), store.screen.picked);
}
