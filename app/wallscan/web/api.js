// The calls of the public API. Each failure is an Error whose message is advice for the inspector.
const BUSY_TRIES = 30;
const PROBLEM = "urn:wallscan:problem:";
// The service's own words on these speak of settings and parameters that the page's user cannot reach.
const ADVICE = {
  0: "The service cannot be reached. Check the connection and try again.",
  401: "This service needs a valid API key. Enter it under Settings.",
  413: "That is too large for this service. Send a smaller photo, or fewer at once.",
  429: "The service is busy. Try again in a minute.",
  503: "The service is busy. Try again in a minute.",
  "scale-conflict": "That distance disagrees with the marker card in the photo. Check the two points and the distance.",
};

export class Api {
  key = "";
  onKeyRefused = () => {};

  async models() {
    return JSON.parse(await (await this.#call("v1/models")).text());
  }

  /** With `accept` "image/jpeg" the answer is the overlay. `onProgress` gets the share uploaded. */
  async inspect(file, { training_areas, ...query }, { accept, onProgress } = {}) {
    const body = form([file], { training_areas });
    const blob = await this.#call("v1/inspect", { query, body, accept, onProgress });
    return accept ? blob : JSON.parse(await blob.text());
  }

  preview(file) {
    return this.#call("v1/preview", { body: form([file]) });
  }

  report(files, photoOptions, query) {
    return this.#call("v1/report", { query, body: form(files, { photo_options: photoOptions }) });
  }

  marker(paper) {
    return this.#call("v1/marker.pdf", { query: { paper } });
  }

  async #call(path, { query = {}, ...parts } = {}) {
    const url = `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
    for (let tries = 1; ; tries++) {
      const reply = await this.#send(url, parts);
      if (reply.status === 200) return reply.response;
      if (reply.status === 401) this.onKeyRefused();
      if (![429, 503].includes(reply.status) || tries === BUSY_TRIES) throw await adviceOn(reply);
      const waitS = (Number(reply.getResponseHeader("Retry-After")) || 1) + Math.random();
      await new Promise((resume) => setTimeout(resume, 1000 * waitS));
    }
  }

  /** Not fetch, which reports no upload progress. */
  #send(url, { body, accept, onProgress }) {
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", url);
    request.responseType = "blob";
    if (this.key) request.setRequestHeader("X-API-Key", this.key);
    if (accept) request.setRequestHeader("Accept", accept);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.send(body);
    return new Promise((resolve) => (request.onloadend = () => resolve(request)));
  }
}

function form(files, fields = {}) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, JSON.stringify(value));
  return body;
}

async function adviceOn(reply) {
  const problem = (await new Response(reply.response).json().catch(() => null)) ?? {};
  const known = ADVICE[reply.status] ?? ADVICE[problem.type?.replace(PROBLEM, "")];
  return new Error(known ?? problem.detail ?? `The service failed (${reply.status}). Try again in a minute.`);
}
