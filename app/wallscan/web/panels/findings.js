// The findings of the photo on show, with a switch for each defect. The picked one opens to its sizes and its editor.
import { element, find, onChange, rebuild } from "../dom.js";
import { plainly } from "../state/api.js";
import { pick, pickedFinding } from "../state/review.js";
import { tagOf } from "../viewer/viewer.js";

const FIRST_ROWS = 5;
const MORE_ROWS = 100;

export function findings({ store }) {
  const panel = find("#findings");
  const editor = find("#editor");

  const row = (finding, isPicked) => {
    const { number, headline, probability, marks } = finding;
    const words = element("span", {}, headline, marks && element("span", { className: "muted marks" }, marks));
    const onclick = () => pick(store, isPicked ? undefined : finding, true);
    const properties = { className: "finding", name: number, ariaExpanded: String(isPicked), onclick };
    const chance = element("span", { className: "muted end", title: "Probability" }, probability);
    const item = element("li", {}, element("button", properties, tagOf(finding), " ", words, " ", chance));
    if (!isPicked) return item;
    const facts = finding.facts.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
    item.append(element("dl", {}, ...facts), editor);
    return item;
  };

  const section = ({ defect, title, rating, total }, all, picked, hidden, rowCounts) => {
    const toggle = element("input", { type: "checkbox", name: defect, checked: !hidden.includes(defect) });
    toggle.onchange = () =>
      store.show({ hidden: toggle.checked ? hidden.filter((each) => each !== defect) : [...hidden, defect] });
    // Thousands of rows are made only on demand.
    const count = rowCounts?.[defect] ?? FIRST_ROWS;
    const listed = all.filter((finding, at) => at < count || finding === picked);
    const left = all.length - listed.length;
    const onclick = () => store.show({ rowCounts: { ...rowCounts, [defect]: count + MORE_ROWS } });
    const more = element("button", { className: "quiet", name: `more ${defect}`, onclick });
    more.append(`Show more (${left.toLocaleString("en")} left)`);
    const label = element(
      "label",
      {},
      toggle,
      title,
      " ",
      element("span", { className: "muted" }, all.length.toLocaleString("en")),
    );
    return element(
      "section",
      { className: `defect ${defect}` },
      element("h3", {}, label, rating && element("span", { className: "rating" }, rating)),
      element("p", { className: "muted" }, total),
      element("ol", {}, ...listed.map((finding) => row(finding, finding === picked))),
      left > 0 && more,
    );
  };

  const render = onChange((view, picked, hidden, rowCounts) => {
    const lines = (texts, className) => texts.map((text) => element("p", { className }, plainly(text)));
    const of = (group) => view.findings.filter(({ defect }) => defect === group.defect);
    rebuild(panel, () => [
      ...lines(view?.warnings ?? [], "warning"),
      ...(view?.groups ?? []).map((group) => section(group, of(group), picked, hidden, rowCounts)),
      ...lines(view?.notes ?? [], "muted"),
    ]);
  });
  const reveal = onChange(() =>
    panel.querySelector("li:has([aria-expanded=true])")?.scrollIntoView({ block: "nearest" }),
  );

  return () => {
    const { hidden, rowCounts, picked } = store.screen;
    render(store.view, pickedFinding(store), hidden, rowCounts);
    queueMicrotask(() => reveal(picked)); // once the editor has its final height
  };
}
