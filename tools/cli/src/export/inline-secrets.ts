// Passwords and keys that people write into objects other than Secrets.
import { isList, isRecord, type KubeObject } from '@plinth/api-kubernetes';
import { type Path, recordAt } from '../paths';

/** A Vino's BMC password, and nmstate's for 802.1X, MACsec and IPsec. */
const SECRET_FIELD = /^(password|private-key-password|mka-cak|psk)$/;

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;

/** Fields whose text is in oslo.config's format. */
const CONFIG_FIELDS = ['customServiceConfig', 'defaultConfigOverwrite'];

/** An option that is a password, or a URL with one. */
const SECRET_LINE = /^\s*\w*(password|secret|secret_key|admin_token)\s*[=:]|:\/\/[^\s/@:]*:[^\s/@]+@/i;

const URL_LOGIN = /(?<=^\s*\w+:\/\/)[^/?#]+@/;

function isSecret(text: string, path: Path): boolean {
  const field = String(path.at(-1));
  const parent = path.at(-2);
  return (
    PRIVATE_KEY.test(text) ||
    (field === 'key' && parent === 'tls') ||
    (SECRET_FIELD.test(field) && parent !== 'passwordSelectors')
  );
}

export interface Stripped {
  readonly object: KubeObject;
  /** The fields that are gone, or have lost lines. */
  readonly removed: readonly Path[];
}

/** Values are removed and never replaced, so no placeholder can be taken for a password. */
export function withoutInlineSecrets(object: KubeObject): Stripped {
  const removed: Path[] = [];
  const secrets: string[] = [];

  function stripText(text: string, path: Path): string | undefined {
    const [login] = /Url$/.test(String(path.at(-1))) ? (URL_LOGIN.exec(text) ?? []) : [];
    if (login) {
      removed.push(path);
      secrets.push(login);
      return text.replace(login, '');
    }
    const isConfig = CONFIG_FIELDS.some((field) => path.includes(field));
    const lines = text.split('\n');
    const found = isSecret(text, path) ? [text] : lines.filter((line) => isConfig && SECRET_LINE.test(line));
    if (found.length === 0 || text === '') return text;
    removed.push(path);
    secrets.push(...found);
    return found[0] === text ? undefined : lines.filter((line) => !found.includes(line)).join('\n');
  }

  function strip(value: unknown, path: Path): unknown {
    if (typeof value === 'string') return stripText(value, path);
    if (isList(value))
      return value.map((item, index) => strip(item, [...path, index])).filter((item) => item !== undefined);
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, strip(inner, [...path, key])]),
    );
  }

  const { apiVersion, kind, metadata, ...content } = object;
  const stripped = recordAt(strip(content, []));
  // Tools that apply manifests keep copies of them under many names.
  const hasSecret = (text: string) =>
    PRIVATE_KEY.test(text) ||
    secrets.some((secret) => text.includes(secret) || text.includes(JSON.stringify(secret).slice(1, -1)));
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key, text]) => {
    const isCopy = !key.startsWith('plinth.internal/') && hasSecret(text);
    if (isCopy) removed.push(['metadata', 'annotations', key]);
    return !isCopy;
  });
  return {
    object: {
      apiVersion,
      kind,
      metadata: {
        ...metadata,
        annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
      },
      ...stripped,
    },
    removed,
  };
}
