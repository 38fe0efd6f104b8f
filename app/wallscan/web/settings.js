// The settings dialog. The key is kept for this tab only.
import { element, find } from "./dom.js";

export class Settings {
  options = {};
  #dialog = find("#settings");
  #fields = find("#settings form").elements;

  constructor(api, onClose) {
    this.api = api;
    api.key = this.#fields.key.value = sessionStorage.getItem("wallscan-key") ?? "";
    api.onKeyRefused = () => this.#askForKey();
    this.#read();
    find("#open-settings").onclick = () => this.#dialog.showModal();
    this.#dialog.onclose = () => {
      const [options, key] = [JSON.stringify(this.options), api.key];
      this.#read();
      find("#key-advice").hidden = true;
      onClose({ optionsChanged: options !== JSON.stringify(this.options), keyChanged: key !== api.key });
    };
  }

  get title() {
    return this.#fields.title.value.trim();
  }

  /** Fill every list of models on the page. */
  async loadModels(selects) {
    const { models } = await this.api.models();
    for (const select of [this.#fields.model, ...selects]) {
      const chosen = select.value;
      const choices = models.map(({ name, version, tasks }) =>
        element("option", { value: `${name}:${version}` }, `${name} ${version}${tasks.length > 1 ? "" : ` (${tasks})`}`),
      );
      select.replaceChildren(element("option", { value: "" }, "Default for each defect"), ...choices);
      select.value = chosen;
    }
  }

  #read() {
    const { key, model, crack_rating, bughole_rating } = this.#fields;
    if (key.validity.valid) sessionStorage.setItem("wallscan-key", (this.api.key = key.value.trim()));
    this.options = {
      model: model.value || undefined,
      crack_rating: crack_rating.value,
      bughole_rating: bughole_rating.value,
    };
  }

  #askForKey() {
    const advice = this.api.key ? "That API key was not accepted." : "This service needs an API key.";
    Object.assign(find("#key-advice"), { hidden: false, textContent: `${advice} Its operator can give you one.` });
    if (!this.#dialog.open) this.#dialog.showModal();
  }
}
