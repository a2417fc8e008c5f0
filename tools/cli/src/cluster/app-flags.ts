import { BaremetalSet } from '@plinth/api-director';
import { Deployment, own } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { flagsOf } from '@plinth/runtime';
import { APPS } from '../apps';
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

const argsIn = (deployments: readonly Deployment[], name: string) =>
  deployments.find(({ metadata }) => own(metadata.labels, 'app.kubernetes.io/name') === name)?.spec?.template
    .spec?.containers[0]?.args;

/** One app's part of the arguments of `plinth run`, if that runs the app. */
const argsWithin = (args: readonly string[] | undefined, app: string) =>
  args?.includes(app)
    ? args.map((arg) => arg.replace(`--${app}.`, '--')).filter((arg) => /^--[^.=]+=/.test(arg))
    : undefined;

const HOST_NAMESPACE = 'host-namespace';

/** The namespace of the hosts that BaremetalSets have claimed, if that is a single one. */
async function claimedHostsNamespace(cluster: Cluster | undefined): Promise<string | undefined> {
  const hosts = (await cluster?.listAnywhere(BareMetalHost)) ?? [];
  const claimed = hosts.filter(({ spec }) => spec?.consumerRef?.kind === BaremetalSet.kind);
  const [namespace, ...others] = new Set(claimed.map(({ metadata }) => metadata.namespace));
  return others.length === 0 ? namespace : undefined;
}

/**
 * The flags that the chart or a kustomize base gave the apps, and over them `given`, each as `app.flag=value`.
 * If neither tells where controlplane finds its hosts, the hosts that it has claimed do.
 */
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
    argsIn(deployments, app) ?? argsWithin(argsIn(deployments, 'combined'), app);
  const flags = APPS.map(({ name }) => {
    const overrides = given
      .filter((text) => text.startsWith(`${name}.`))
      .map((text) => text.slice(name.length + 1));
    return [
      name,
      new Map(pairsIn([...(argsOf(name) ?? []).map((arg) => arg.replaceAll('$$', '$')), ...overrides])),
    ] as const;
  });
  const guessed = flags.filter(([, own]) => own.size === 0).map(([name]) => name);
  const byApp = new Map(flags);
  const controlplane = byApp.get('controlplane');
  if (controlplane && !controlplane.has(HOST_NAMESPACE) && !argsOf('controlplane')) {
    const namespace = await claimedHostsNamespace(cluster);
    if (namespace) controlplane.set(HOST_NAMESPACE, namespace);
  }
  return { flags: byApp, guessed };
}
