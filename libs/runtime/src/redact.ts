import { isList, isRecord, type KubeObject } from '@plinth/api-kubernetes';

const REDACTED = '[redacted]';
const SECRET_FIELD =
  /^(data|stringData|authorization|cookie)$|(password|passphrase|token|secret|key|credentials?)$/i;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const MAX_DEPTH = 12;

/** A copy of `fields` for the log, without the values of fields whose names suggest a secret, at any depth. */
export function redact(fields: object, depth = 0): Record<string, unknown> {
  const visit = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || value instanceof Date) return value;
    if (depth >= MAX_DEPTH || ArrayBuffer.isView(value)) return REDACTED;
    // Errors of HTTP clients carry their request, headers and all.
    if (value instanceof Error) return { name: value.name, message: value.message, stack: value.stack };
    return isList(value) ? Object.values(redact(value, depth + 1)) : redact(value, depth + 1);
  };
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [
      key,
      SECRET_FIELD.test(key) || key === LAST_APPLIED ? REDACTED : visit(value),
    ]),
  );
}

/** The ways in which a log or an error may quote a value. */
function spellingsOf(secret: string | Buffer): string[] {
  const bytes = Buffer.from(secret);
  const text = bytes.toString();
  return [text, bytes.toString('base64'), JSON.stringify(text).slice(1, -1), encodeURIComponent(text)];
}

/** `text` without `secrets`, also where they overlap. Call it before cutting a text: half a secret is not found. */
export function withoutSecrets(text: string, secrets: readonly (string | Buffer)[]): string {
  const spans: { start: number; end: number }[] = [];
  for (const secret of new Set(secrets.flatMap(spellingsOf).filter(Boolean))) {
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + 1))
      spans.push({ start, end: start + secret.length });
  }
  let result = '';
  let position = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= position) result += text.slice(position, start) + REDACTED;
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}

/** `message` without the values of `object`, if that is a Secret: an admission check may quote what it refuses. */
export function withoutSecretsOf(object: KubeObject, message: string): string {
  if (object.kind !== 'Secret') return message;
  const valuesOf = (field: unknown) => Object.values(isRecord(field) ? field : {}).map(String);
  return withoutSecrets(message, [
    ...valuesOf('data' in object && object.data).map((value) => Buffer.from(value, 'base64')),
    ...valuesOf('stringData' in object && object.stringData),
  ]);
}
