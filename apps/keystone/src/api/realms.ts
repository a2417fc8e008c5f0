import { digest, isRecord, sortedEntries } from '@plinth/api-kubernetes';
import { done, type Outcome } from '@plinth/conditions';
import {
  CONFIG_VOLUME,
  type Files,
  invalidSecret,
  joinMounts,
  mounted,
  type Mounts,
  readValue,
} from '@plinth/openstack';
import type { Inputs } from './inputs';

const KEY = 'federation-config.json';
const FOLDER = '/var/lib/httpd/metadata';
const MAX_FILES = 256;

const REALM_PREFIX = 'federated-realm-';

export interface Realms {
  /** By a digest of each name: a Secret's key cannot be an encoded URL, and old pods must still find their own files. */
  readonly files: Files;
  readonly mounts: Mounts;
  readonly outcome: Outcome;
}

const without = (outcome: Outcome): Realms => ({ files: {}, mounts: joinMounts(), outcome });

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message would quote the text, which holds client secrets.
    return undefined;
  }
}

const isFileName = (name: string) =>
  /^[^/\p{Cc}]+$/u.test(name) && !['.', '..'].includes(name) && Buffer.byteLength(name) <= 255;

/** mod_auth_openidc's metadata of each identity provider, from `federatedRealmConfig`. */
export function renderRealms({ api, realmSecret }: Inputs): Realms {
  const name = api.spec.federatedRealmConfig;
  if (!name) return without(done);
  const { value: text, problem } = readValue(name, realmSecret, KEY, 'environment');
  if (problem) return without(problem);
  const refusal = (cause: string) =>
    without(invalidSecret(name, `${KEY} of Secret ${name} ${cause}`, 'correct it'));
  const realms = parsed(text);
  if (!isRecord(realms)) return refusal('is not a JSON object of file names and their content');
  const entries = sortedEntries(realms).map(([file, content]) => ({
    file,
    key: REALM_PREFIX + digest(file),
    content: JSON.stringify(content),
  }));
  const misnamed = entries.find(({ file }) => !isFileName(file));
  if (misnamed)
    return refusal(`has the name ${JSON.stringify(misnamed.file.slice(0, 300))}, which no file can`);
  if (entries.length > MAX_FILES) return refusal(`has more than ${MAX_FILES} files`);

  // The folder is writable, since the module stores there what it discovers of a provider.
  const folder = mounted({ name: 'realms', emptyDir: {} }, { mountPath: FOLDER, readOnly: undefined });
  const mounts = entries.map(({ file, key }) => ({
    name: CONFIG_VOLUME,
    mountPath: `${FOLDER}/${file}`,
    subPath: key,
    readOnly: true,
  }));
  return {
    files: Object.fromEntries(entries.map(({ key, content }) => [key, content])),
    mounts: joinMounts(folder, { volumes: [], mounts }),
    outcome: done,
  };
}
