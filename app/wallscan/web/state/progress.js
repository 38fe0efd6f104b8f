// How far a photo has got, for the list and the details alike.

/** `error` says why what is shown is not up to date, and `working` what is being done about it. */
export function progressOf(queue, photo) {
  const states = ["judged", "stored", "view"].map((field) => queue.stateOf(photo.id, field));
  const error = photo.error ?? states.find((state) => state?.error)?.error.message;
  const state = states.find((each) => each && !each.error);
  if (!state) return { error };
  if (photo.view || !photo.file) return { error, working: photo.view ? "Updating" : "Opening" };
  if (state.progress === undefined) return { error, working: "Waiting" };
  const sending = state === states[0] && state.progress < 1;
  return { error, working: sending ? `Sending, ${Math.round(100 * state.progress)}%` : "Inspecting" };
}
