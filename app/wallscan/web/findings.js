// The panel of one photo's findings, with a switch for each defect.
import { element } from "./dom.js";
import * as wording from "./wording.js";

const FIRST_ROWS = 5;
const MORE_ROWS = 100;

export class Findings {
  hidden = new Set();
  #rows = new Map(); // for each defect shown, a function that opens the row of a region

  constructor(panel, onSwitch, onPick) {
    Object.assign(this, { panel, onSwitch, onPick });
  }

  showMessage(...children) {
    this.panel.replaceChildren(...children);
  }

  show(answer) {
    const warnings = [answer.quality.advice, answer.cards && answer.scale_note].filter(Boolean);
    const models = answer.models.map(({ name, version }) => `${name} ${version}`).join(", ");
    this.panel.replaceChildren(
      ...(answer.labels.length ? [] : [element("p", {}, `${wording.verdict(answer)}.`)]),
      ...warnings.map((text) => element("p", { className: "warning" }, text)),
      element("p", { className: "muted" }, wording.scale(answer)),
      ...answer.labels.map((defect) => this.#group(defect, answer.defects[defect])),
      element("p", { className: "muted" }, `Judged by ${models}. Ratings are indicative.`),
    );
  }

  /** Open one finding's row and close the others; with none, close all. */
  open(defect, region) {
    for (const button of this.panel.querySelectorAll(".finding[aria-expanded=true]")) {
      button.ariaExpanded = "false";
      button.nextSibling.remove();
    }
    if (!region) return;
    const button = this.#rows.get(defect)(region);
    const facts = wording.facts(region).flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
    button.ariaExpanded = "true";
    button.after(element("dl", {}, ...facts));
    return button;
  }

  #group(defect, found) {
    const onchange = ({ target }) => {
      this.hidden[target.checked ? "delete" : "add"](defect);
      this.onSwitch();
    };
    const toggle = element("input", { type: "checkbox", checked: !this.hidden.has(defect), onchange });
    const count = element("span", { className: "muted" }, found.count.toLocaleString("en"));
    const rating = found.rating && element("span", { className: "rating" }, found.rating.text);
    const rated = found.rating ? ` ${found.rating.scale}: ${found.rating.basis}.` : "";
    return element(
      "section",
      { className: `defect ${defect}` },
      element("h3", {}, element("label", {}, toggle, wording.DEFECTS[defect], " ", count), rating),
      element("p", { className: "muted" }, `${wording.total(found)}.${rated}`),
      ...this.#list(defect, found.regions, toggle),
    );
  }

  /** The widest cracks and the largest of the rest come first. Thousands of rows are made only on demand. */
  #list(defect, regions, toggle) {
    const width = (index) => regions[index].max_width_mm ?? regions[index].max_width_px ?? 0;
    const order = [...regions.keys()].sort((a, b) => width(b) - width(a));
    const buttons = new Map();
    const list = element("ol");
    const more = element("button", { className: "quiet" });
    const add = (index) => {
      const onclick = () => {
        if (!toggle.checked) toggle.click();
        this.onPick(defect, regions[index]);
      };
      const tag = element("span", { className: "tag" }, wording.findingNumber(defect, index));
      const properties = { className: "finding", ariaExpanded: "false", onclick };
      buttons.set(index, element("button", properties, tag, " ", wording.headline(regions[index])));
      list.append(element("li", {}, buttons.get(index)));
      more.hidden = buttons.size === regions.length;
      more.textContent = `Show more (${(regions.length - buttons.size).toLocaleString("en")} left)`;
      return buttons.get(index);
    };
    const extend = (count) => order.filter((index) => !buttons.has(index)).slice(0, count).map(add);
    more.onclick = () => extend(MORE_ROWS)[0].focus();
    extend(FIRST_ROWS);
    this.#rows.set(defect, (region) => buttons.get(regions.indexOf(region)) ?? add(regions.indexOf(region)));
    return [list, more];
  }
}
