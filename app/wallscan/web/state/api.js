// Calls to the service. Each ends within a time limit, and each failure's message is advice for the inspector.
const SILENCE_MS = 60_000; // with no byte sent or received
const PROBLEM = "urn:wallscan:problem:";
const BUSY = [202, 429, 503];
const UNREACHABLE = "The service cannot be reached. Check the connection.";
const SILENT = "The service did not answer in time.";
const NOT_THE_SERVICE = "Another page answered in place of the service. You may have to reload and sign in again.";
// The service's own words on these speak of settings and parameters that the page's user cannot reach.
const ADVICE = {
  401: "This service needs a valid API key. Enter it under Settings.",
  413: "That is too large for this service. Send a smaller photo, or fewer at once.",
  429: "The service is busy.",
  503: "The service is busy.",
  "scale-conflict": "That scale disagrees with the marker card in the photo. Check it, or clear it to use the card.",
};
const FIELD_NAMES = {
  training_areas: "the paint",
  scale_points: "two points",
  scale_distance_mm: "their distance",
  distance_mm: "the camera's distance",
  mm_per_px: "the given mm per pixel",
};

/** The service would not take this request, so sending it again will not help. */
export class Refusal extends Error {}

export class Api {
  onKeyRefused = () => {};

  get key() {
    return sessionStorage.getItem("wallscan-key") ?? "";
  }

  set key(key) {
    sessionStorage.setItem("wallscan-key", key);
  }

  /**
   * The reply as a blob. While the service is busy, the call is repeated.
   * `onProgress` gets the share uploaded, and `onHeaders` a function that reads the reply's headers.
   */
  async call(path, { query = {}, silenceMs = SILENCE_MS, onHeaders, ...request } = {}) {
    const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => (value ?? "") !== ""));
    const deadline = Date.now() + silenceMs;
    for (;;) {
      const reply = await this.#send(`${path}?${parameters}`, { silenceMs, ...request });
      if (reply.status === 200 && reply.response.type.startsWith("text/html")) throw new Error(NOT_THE_SERVICE);
      onHeaders?.((name) => reply.getResponseHeader(name));
      if (reply.status === 200) return reply.response;
      if (reply.status === 401) this.onKeyRefused();
      const waitMs = 1000 * ((Number(reply.getResponseHeader("Retry-After")) || 1) + Math.random());
      if (!BUSY.includes(reply.status) || Date.now() + waitMs > deadline) throw await failureOf(reply);
      await new Promise((resume) => setTimeout(resume, waitMs));
    }
  }

  async json(path, request) {
    return parse(await this.call(path, request));
  }

  /** Not fetch, which reports no upload progress. */
  #send(url, { body, method = body ? "POST" : "GET", accept, ifMatch, signal, silenceMs, onProgress }) {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    let timer;
    return new Promise((resolve, reject) => {
      const stop = (error) => {
        reject(error);
        request.abort();
      };
      const restartTimer = () => {
        clearTimeout(timer);
        timer = setTimeout(() => stop(new Error(SILENT)), silenceMs);
      };
      request.open(method, url);
      request.responseType = "blob";
      if (this.key) request.setRequestHeader("X-API-Key", this.key);
      if (accept) request.setRequestHeader("Accept", accept);
      if (ifMatch) request.setRequestHeader("If-Match", ifMatch);
      request.upload.onprogress = ({ loaded, total }) => {
        restartTimer();
        onProgress?.(loaded / total);
      };
      request.onprogress = restartTimer;
      request.onload = () => resolve(request);
      request.onerror = () => reject(new Error(UNREACHABLE));
      signal?.addEventListener("abort", () => stop(signal.reason));
      restartTimer();
      request.send(body);
    }).finally(() => clearTimeout(timer));
  }
}

export async function parse(blob) {
  return new Response(blob).json().catch(() => Promise.reject(new Error(NOT_THE_SERVICE)));
}

/** A multipart body. A blob goes as a file, anything else as JSON, and what is missing is left out. */
export function form(fields, files = []) {
  const body = new FormData();
  for (const [name, value] of [...Object.entries(fields), ...files.map((file) => ["file", file])]) {
    if (value) body.append(name, value instanceof Blob ? value : JSON.stringify(value));
  }
  return body;
}

/** A text of the service's, with the page's words in place of the API's names. */
export const plainly = (text) =>
  text.replace(/\b[a-z]+(_[a-z]+)+(\.\w+)*/g, (name) => FIELD_NAMES[name.split(".")[0]] ?? name);

async function failureOf({ status, response }) {
  const { type, detail } = (await parse(response).catch(() => null)) ?? {};
  const plain = typeof detail === "string" ? plainly(detail) : undefined;
  const message = ADVICE[status] ?? ADVICE[type?.replace?.(PROBLEM, "")] ?? plain ?? `The service failed (${status}).`;
  const refused = detail && [404, 409, 413, 415, 422].includes(status);
  return Object.assign(new (refused ? Refusal : Error)(message[0].toUpperCase() + message.slice(1)), { status });
}
