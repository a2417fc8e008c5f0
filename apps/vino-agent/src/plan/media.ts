export const MAX_MEDIA_GIB = 16;
export const MAX_URL_LENGTH = 2048;

/** Why this is no URL for an image, if so. Its address is checked as it is dialled. */
export function urlFault(text: string): string | undefined {
  if (text.length > MAX_URL_LENGTH) return `the URL is longer than ${MAX_URL_LENGTH} characters`;
  if (!URL.canParse(text)) return 'it is not a URL';
  const { protocol, username } = new URL(text);
  if (protocol !== 'http:' && protocol !== 'https:') return 'the URL must start with http:// or https://';
  return username ? 'give the user and password in UserName and Password, not in the URL' : undefined;
}
