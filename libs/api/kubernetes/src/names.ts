const DNS_SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_VALUE = /^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$/;

export const isObjectName = (text: string): boolean => text.length <= 253 && DNS_SUBDOMAIN.test(text);

export const isLabelValue = (text: string): boolean => text.length <= 63 && LABEL_VALUE.test(text);

export const isNamespaceName = (text: string): boolean =>
  text.length <= 63 && !text.includes('.') && isObjectName(text);

export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isObjectName(text.slice(0, slash)));
}
