import { type KubeObject, nameOf, Secret, secretValue } from '@plinth/api-kubernetes';
import { Vino } from '@plinth/api-vino';
import { PASSWORD } from '@plinth/lab-workloads';
import { type Change, replay } from '../recorder';

/** The Secrets that an app generates, or has generated for it. */
const GENERATED = /^(keystone|.*-db-secret|tripleo-passwords|osp-controlplane-ssh-keys)$/;
const NOT_SECRET = /Revision$|^config$/;

/** The keys and passwords in an object, by name. */
export const generatedIn = (object: KubeObject): [string, string][] =>
  Secret.is(object) && GENERATED.test(object.metadata.name)
    ? Object.keys(object.data ?? {})
        .filter((key) => !NOT_SECRET.test(key))
        .map((key) => [key, secretValue(object, key)?.trim() ?? ''])
    : [];

/** No generated value is replaced, and none is seen outside a Secret. `log` is all that the app printed. */
export function keyViolations(history: readonly Change[], log: string): string[] {
  const violations: string[] = [];
  const held = new Map<string, string[]>();
  const secrets = new Set<string>();
  replay(history, ({ object, isGone }) => {
    const { name } = object.metadata;
    const entries = generatedIn(object);
    if (isGone || entries.length === 0) return;
    const values = entries.map(([, value]) => value);
    if (held.get(name)?.some((value) => !values.includes(value)))
      violations.push(`a key or password in Secret ${name} was replaced`);
    held.set(name, values);
    // Long runs of one alphabet, as a value may be a whole file. The public half of an SSH key is no secret.
    for (const [, value] of entries.filter(([key]) => key !== 'authorized_keys'))
      for (const [run] of value.matchAll(/(?<![\w+/-])(?=[\w+/-]*\d)[\w+/-]{24,}(?![\w+/:-])/g))
        secrets.add(run);
  });

  const leaks = (text: string) => PASSWORD.test(text) || [...secrets].some((secret) => text.includes(secret));
  // A Vino's own spec has its BMC password.
  const open = history.map(({ object }) => object).filter((object) => !Secret.is(object));
  const leaky = open.filter((object) => leaks(JSON.stringify(Vino.is(object) ? [object.status] : object)));
  return [
    ...violations,
    ...leaky.map((object) => `${nameOf(object)} shows a secret value`),
    ...(leaks(log) ? ['the log shows a secret value'] : []),
  ];
}
