/** The notations of a 48-bit address that Go accepts: `aa:bb:…`, `aa-bb-…` and `aabb.ccdd.eeff`. */
const NOTATIONS =
  /^(?:[0-9a-f]{2}(?::[0-9a-f]{2}){5}|[0-9a-f]{2}(?:-[0-9a-f]{2}){5}|[0-9a-f]{4}(?:\.[0-9a-f]{4}){2})$/i;

export const withColons = (hex: string): string => hex.replace(/(..)(?=.)/g, '$1:');

/** The canonical text, in lower case with colons; undefined if `text` is no MAC address. */
export const parseMac = (text: string): string | undefined =>
  NOTATIONS.test(text) ? withColons(text.toLowerCase().replace(/[:.-]/g, '')) : undefined;

/** The canonical text of the first three bytes of an address, such as `fa:16:3a`. */
export const parseMacPrefix = (text: string): string | undefined =>
  /^[0-9a-f]{2}(:[0-9a-f]{2}){2}$/i.test(text) ? text.toLowerCase() : undefined;
