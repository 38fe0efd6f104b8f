// The photos of this visit, and the queue that sends them to the service.
import { element } from "./dom.js";

const PARALLEL_UPLOADS = 2;
const MAX_BROWSER_PIXELS = 26e6; // phones run out of memory on more, so the service reduces those
const THUMBNAIL_PX = 104;

export class Photo {
  state = "waiting"; // then "sending", and "done" or "failed"
  progress = 0;
  answer = null;
  error = null;
  url = null; // of a picture that this browser can show
  own = {}; // the scale points and training areas that the answer was made with
  thumbnail = element("canvas", { width: THUMBNAIL_PX, height: THUMBNAIL_PX });

  constructor(file) {
    this.file = file;
  }
}

export class Photos {
  all = [];
  #sending = 0;

  constructor(api, settings, onChange) {
    Object.assign(this, { api, settings, onChange });
  }

  get worstFirst() {
    const rank = (photo) => (photo.state === "failed" ? 0.01 : (photo.answer?.severity ?? -1));
    return [...this.all].sort((a, b) => rank(b) - rank(a));
  }

  add(files) {
    const added = [...files].map((file) => new Photo(file));
    this.all.push(...added);
    this.#sendNext();
    return added;
  }

  remove(photo) {
    this.all.splice(this.all.indexOf(photo), 1);
    URL.revokeObjectURL(photo.url);
  }

  /** Judge these again, as after a change of settings. */
  redo(photos) {
    for (const photo of photos) if (photo.state !== "sending") photo.state = "waiting";
    this.#sendNext();
  }

  optionsOf(photo) {
    return { ...this.settings.options, ...photo.own };
  }

  /** Judge a photo with another scale or other areas. If the service refuses them, nothing changes. */
  async change(photo, changes) {
    const answer = await this.api.inspect(photo.file, { ...this.optionsOf(photo), ...changes });
    Object.assign(photo, { answer, own: { ...photo.own, ...changes } });
    this.onChange(photo);
  }

  #sendNext() {
    for (const photo of this.all) {
      if (photo.state === "waiting" && this.#sending < PARALLEL_UPLOADS) this.#send(photo);
    }
    this.onChange();
  }

  async #send(photo) {
    const asked = JSON.stringify([this.api.key, this.optionsOf(photo)]);
    const onProgress = (share) => {
      photo.progress = share;
      this.onChange();
    };
    Object.assign(photo, { state: "sending", progress: 0, error: null });
    this.#sending++;
    try {
      const answer = await this.api.inspect(photo.file, this.optionsOf(photo), { onProgress });
      photo.url ??= await this.#picture(photo, answer.photo);
      Object.assign(photo, { state: "done", answer });
    } catch (error) {
      Object.assign(photo, { state: "failed", answer: null, error: error.message });
    }
    if (asked !== JSON.stringify([this.api.key, this.optionsOf(photo)])) photo.state = "waiting";
    this.#sending--;
    this.onChange(photo);
    this.#sendNext();
  }

  /** Browsers all turn a JPEG as the service does. Other formats they read differently, or not at all. */
  async #picture(photo, { width, height }) {
    const plain = photo.file.type === "image/jpeg" && width * height <= MAX_BROWSER_PIXELS;
    let image = plain && (await load(photo.file).catch(() => null));
    if (image?.naturalWidth !== width) image = await load(await this.api.preview(photo.file));
    const side = Math.min(image.naturalWidth, image.naturalHeight);
    const corner = [(image.naturalWidth - side) / 2, (image.naturalHeight - side) / 2];
    const context = Object.assign(photo.thumbnail.getContext("2d"), { imageSmoothingQuality: "high" });
    context.drawImage(image, ...corner, side, side, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
    return image.src;
  }
}

function load(blob) {
  return new Promise((resolve, reject) => {
    const image = element("img", { src: URL.createObjectURL(blob), onload: () => resolve(image) });
    image.onerror = () => reject(new Error("This browser cannot show the photo. Close other tabs and try again."));
  });
}
