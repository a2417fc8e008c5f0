// The user's own options, from the spec and from Secrets.
import { Secret, secretValue, sortedEntries } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import { beside, type Reader } from '@plinth/runtime';
import { absent, invalidSecret, invalidSpec } from '../outcomes';
import { isText } from '../passwords';
import type { Subject } from '../service/subject';
import { customConfigOf, type Files, withoutMark } from './files';
import { osloSyntaxFault, osloValuesIn } from './oslo';

export function customConfigProblems({ owner }: Subject): Outcome[] {
  const field = 'spec.customServiceConfig';
  const found = osloSyntaxFault(customConfigOf(owner));
  return found ? [invalidSpec(field, `line ${found.line} of ${field} ${found.fault}`)] : [];
}

export interface NamedSecret {
  readonly name: string;
  readonly secret: Secret | undefined;
}

export const gatherConfigSecrets = ({ owner }: Subject, read: Reader): Promise<NamedSecret[]> =>
  Promise.all(
    (owner.spec.customServiceConfigSecrets ?? []).map(async (name) => ({
      name,
      secret: await read.get(Secret, beside(owner, name)),
    })),
  );

/** One key of one of those Secrets. */
export interface Snippet {
  readonly secretName: string;
  readonly key: string;
  readonly text: string;
}

export const snippetsIn = (sources: readonly NamedSecret[]): Snippet[] =>
  sources.flatMap(({ name, secret }) =>
    sortedEntries(secret?.data).map(([key]) => ({
      secretName: name,
      key,
      text: withoutMark(secretValue(secret, key)),
    })),
  );

function problemsOf({ name, secret }: NamedSecret): Outcome[] {
  if (!secret) return [absent(Secret, name, 'create it, or take it out of spec.customServiceConfigSecrets')];
  return snippetsIn([{ name, secret }]).flatMap(({ key, text }) => {
    if (!isText(secret, key)) return invalidSecret(name, `${key} of Secret ${name} is not UTF-8 text`);
    const found = osloSyntaxFault(text);
    return found ? invalidSecret(name, `line ${found.line} of ${key} in Secret ${name} ${found.fault}`) : [];
  });
}

/** The files for `<service>.conf.d`, which is read in the order of the names, and the values to keep out of messages. */
export function readConfigSecrets(
  { profile }: Subject,
  sources: readonly NamedSecret[],
): { files: Files; secrets: string[]; problems: Outcome[] } {
  const snippets = snippetsIn(sources);
  const pathOf = (index: number) => `${profile.name}.conf.d/secret-${String(index).padStart(4, '0')}.conf`;
  return {
    files: Object.fromEntries(snippets.map(({ text }, index) => [pathOf(index), text])),
    secrets: snippets
      .flatMap(({ text }) => osloValuesIn(text))
      .filter((value) => !/^(true|false|\d{1,5})$/i.test(value)),
    problems: sources.flatMap(problemsOf),
  };
}
