// Numbers as people type them. A browser's own number field drops a decimal comma, and makes 405 of 40,5.
const DOT_GROUPS_THOUSANDS = (10000).toLocaleString().includes(".");

/** The positive number in a field. If there is none, the field says why and the result is null. */
export function readNumber(field) {
  const text = field.value.normalize("NFKC").replace(/\s/g, "");
  const value = /^(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(text.replace(",", ".")) : 0;
  const [, whole, separator, rest] = text.match(/^([1-9]\d{0,2})([.,])(\d{3})$/) ?? [];
  const [least, most] = [Number(field.dataset.least), Number(field.dataset.most)];
  let fault = "";
  if (separator === "," || (separator && DOT_GROUPS_THOUSANDS)) {
    fault = `${text} can be read in two ways. Write ${whole}${rest}, or ${text}0 for the decimal.`;
  } else if (!(value >= least && value <= most)) fault = `Enter a number from ${least} to ${most}.`;
  field.setCustomValidity(fault);
  field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
  return field.reportValidity() ? value : null;
}
