import { Deployment, own } from '@plinth/api-kubernetes';
import { APPS } from '../apps';
import { flagsOf } from '@plinth/runtime';
import { CommandError } from '../errors';
import { suggestion } from '../suggest';
import type { Cluster } from './connect';

/** Each app's flags, by the app's name. */
export type AppFlags = ReadonlyMap<string, ReadonlyMap<string, string>>;

const pairsIn = (texts: readonly string[]) =>
  texts.flatMap((text) => {
    const [, name, value] = /^(?:--)?([^=]+)=(.*)$/s.exec(text) ?? [];
    return name === undefined || value === undefined ? [] : [[name, value] as const];
  });

/** The flags that the chart or a kustomize base gave the apps, and over them `given`, each as `app.flag=value`. */
export async function appFlags(
  cluster: Cluster | undefined,
  given: readonly string[],
): Promise<{ flags: AppFlags; guessed: string[] }> {
  const known = APPS.flatMap((app) => flagsOf(app).map(([name]) => `${app.name}.${name}`));
  for (const text of given) {
    const [[name] = ['']] = pairsIn([text]);
    if (!known.includes(name))
      throw new CommandError(
        `--app-flag must be app.flag=value with a flag that the app has, not "${text}"${suggestion(name, known)}`,
      );
  }
  const deployments =
    (await cluster?.listAnywhere(Deployment, { 'app.kubernetes.io/part-of': 'plinth' })) ?? [];
  const argsOf = (app: string) =>
    deployments.find(({ metadata }) => own(metadata.labels, 'app.kubernetes.io/name') === app)?.spec?.template
      .spec?.containers[0]?.args;
  const flags = APPS.map(({ name }) => {
    const overrides = given
      .filter((text) => text.startsWith(`${name}.`))
      .map((text) => text.slice(name.length + 1));
    return [
      name,
      new Map(pairsIn([...(argsOf(name) ?? []).map((arg) => arg.replaceAll('$$', '$')), ...overrides])),
    ] as const;
  });
  return { flags: new Map(flags), guessed: flags.filter(([, own]) => own.size === 0).map(([name]) => name) };
}
