// An inspection in one file: a line of JSON for the whole, then a line for each photo. The command line reads it too.
// What only the page needs is under the key `page`.
import { parse } from "./api.js";
import { storedFields } from "./report.js";
import { reviewOf } from "./review.js";
import { SETTINGS, TITLE_PAGE, titlePageOf } from "./store.js";

const FORMAT = { format: "wallscan-inspection", format_version: 1 };
const NEWLINE = 10;

export const SUFFIX = ".wallscan";

/** It holds the automatic answers, and the reviews beside them. */
export async function writeFile(store, queue) {
  const { photos } = store;
  const { id, ...settings } = store.get(SETTINGS);
  const header = {
    ...FORMAT,
    title_page: titlePageOf(store.get(TITLE_PAGE)),
    photos: photos.length,
    page: { settings },
  };
  const lines = [JSON.stringify(header), "\n"];
  for (const photo of photos) {
    const { file, judged, scale, scaleDraft, paint, areas, sketch } = photo;
    const { steps, checked } = reviewOf(photo);
    const line = {
      ...storedFields(photo, queue),
      ...(judged && { options: judged.options, training_areas: judged.areas, answer: await parse(judged.answer) }),
      thumbnail_jpeg: judged?.thumbnail && (await parse(judged.thumbnail)),
      review: steps.length || checked ? { steps, checked } : undefined,
      page: { scale, scaleDraft, paint, areas, sketch },
      photo_base64: await toBase64(file),
    };
    lines.push(new Blob([JSON.stringify(line), "\n"])); // a blob can go to disk, and a string cannot
  }
  return new Blob(lines, { type: "application/octet-stream" });
}

/** The header, and each photo as `convert` makes it of a line's fields. A file with any fault gives nothing. */
export async function readFile(file, convert) {
  const read = [];
  try {
    for await (const line of linesOf(file)) {
      const { photo_base64, ...fields } = JSON.parse(line);
      if (!read.length && (fields.format !== FORMAT.format || fields.format_version !== FORMAT.format_version)) break;
      read.push(read.length ? convert({ ...fields, content: fromBase64(photo_base64) }) : fields);
    }
  } catch {
    if (read.length) throw new Error(`${file.name} is cut off or damaged at photo ${read.length}. Copy it again.`);
  }
  const [header, ...photos] = read;
  if (!header) throw new Error(`${file.name} is not a saved inspection, or is from a newer wallscan.`);
  if (photos.length < header.photos) throw new Error(`${file.name} is cut off. Copy it again.`);
  return { header, photos };
}

async function* linesOf(file) {
  const reader = file.stream().getReader();
  let parts = [];
  for (let chunk = await reader.read(); ; chunk = await reader.read()) {
    let bytes = chunk.done ? Uint8Array.of(NEWLINE) : chunk.value;
    for (let end; (end = bytes.indexOf(NEWLINE)) >= 0; bytes = bytes.subarray(end + 1)) {
      const line = await new Blob([...parts, bytes.subarray(0, end)]).text();
      parts = [];
      if (line.trim()) yield line;
    }
    if (chunk.done) return;
    parts.push(bytes);
  }
}

function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("A photo can no longer be read. Remove it, and add it again."));
    reader.readAsDataURL(blob);
  });
}

export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Blob([bytes]);
}
