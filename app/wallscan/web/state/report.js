// The reports on the photos in this browser.
import { counted } from "../dom.js";
import { limits } from "../served.js";
import { form } from "./api.js";
import { progressOf } from "./progress.js";
import { TITLE_PAGE, titlePageOf } from "./store.js";

const REPORT_BYTES = 200 * 2 ** 20; // the service takes 256 MiB by default
const REPORT_SILENCE_MS = 300_000;

/** Made of the answers on show. No model runs again, so the file cannot differ from the screen. */
export async function reportOn(store, api, queue, format) {
  const { photos } = store;
  const parts = photos.flatMap((photo, at) => {
    const fields = JSON.stringify(storedFields(photo, queue));
    const blobs = Object.entries({ answer: photo.view?.answer, thumbnail_jpeg: photo.judged?.thumbnail });
    const members = blobs.flatMap(([name, blob]) => (blob ? [`"${name}":`, blob, ","] : []));
    return [at ? ",{" : "{", ...members, fields.slice(1)];
  });
  const judged = photos.filter(({ view }) => view).sort((a, b) => b.view.severity - a.view.severity);
  const pictured = format === "pdf" ? judged : [];
  // The service aligns a photo by its thumbnail, and one that was kept without that by its file.
  const wanted = new Set([...judged.filter(({ judged }) => !judged.thumbnail), ...pictured]);
  const results = new Blob(["[", ...parts, "]"]);
  let bytes = results.size;
  const files = [...wanted]
    .slice(0, limits.report_photos)
    .map(({ file }) => file)
    .filter(({ size }) => (bytes += size) <= REPORT_BYTES);
  const title_page = { ...titlePageOf(store.get(TITLE_PAGE)), date: today() };
  let notAligned = 0;
  const blob = await api.call("v1/report/stored", {
    query: { format },
    body: form({ results, title_page }, files),
    silenceMs: REPORT_SILENCE_MS,
    onHeaders: (header) => (notAligned = Number(header("X-Photos-Not-Aligned"))),
  });
  const troubled = photos.filter((photo) => progressOf(queue, photo).error);
  const cautions = [
    [troubled.filter(({ view }) => !view).length, "Listed as not judged"],
    [troubled.filter(({ view }) => view).length, "Reported as shown, without your last change"],
    [pictured.length && pictured.length - files.length, "Counted, but with no picture"],
    [notAligned, "Not checked for overlaps"],
  ];
  return {
    blob,
    caution: cautions.flatMap(([count, text]) => (count ? `${text}: ${counted(count, "photo")}.` : [])).join(" "),
  };
}

/** What the service calls a stored photo, less its answer. */
export function storedFields(photo, queue) {
  const error = photo.view ? undefined : progressOf(queue, photo).error;
  return {
    file: photo.name,
    element: photo.element?.trim() || undefined,
    note: photo.note?.trim() || undefined,
    error,
  };
}

/** Where the inspector is, not where the service runs. */
function today() {
  return new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString().slice(0, 10);
}
