// What stands between a cluster and a takeover, and the commands that clear it away.
import {
  controllerOf,
  labelOf,
  resourceName,
  type Deployment,
  type KubeObject,
} from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { flagsOf } from '@plinth/runtime';
import { APPS } from '../apps';
import { listAt, textAt, valueAt } from '../paths';
import { NOVA, type Original, runsOperator } from './originals';
import type { Survey } from './survey';

export interface Operator {
  readonly original: string;
  /** `namespace/name`. Absent if none was found. */
  readonly deployment?: string;
  readonly isRunning: boolean;
}

export interface Obstacle {
  readonly object: string;
  readonly why: string;
  readonly commands: readonly string[];
}

/** As a POSIX shell needs it. */
export const quoted = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

const isRunning = ({ spec, status }: Deployment) => (spec?.replicas ?? 1) > 0 || Boolean(status?.replicas);

const deploymentsOf = ({ deployments }: Survey, operator: string) =>
  deployments.filter((deployment) => runsOperator(deployment, operator));

const pathOf = ({ metadata }: KubeObject) => `${metadata.namespace ?? ''}/${metadata.name}`;

export const operatorsIn = (survey: Survey): Operator[] =>
  survey.originals.flatMap(({ name: original }): Operator[] => {
    const found = deploymentsOf(survey, original);
    return found.length === 0
      ? [{ original, isRunning: false }]
      : found.map((each) => ({ original, deployment: pathOf(each), isRunning: isRunning(each) }));
  });

/** Nothing in nova-operator's Deployment shows its version. But with it, placement-operator's Deployment was deleted. */
export const novaRunsPlacement = (survey: Survey): boolean =>
  survey.kinds.some(({ kind, objects }) => kind.kind === PlacementApi.kind && objects.length > 0) &&
  deploymentsOf(survey, 'placement-operator').length === 0 &&
  deploymentsOf(survey, NOVA).some(isRunning);

/** openstack-operator scales the Deployments that it owns back up, unless its OpenStack object says otherwise. */
function overrideCommand(deployment: Deployment, operator: string): string | undefined {
  const owner = controllerOf(deployment);
  if (owner?.kind !== 'OpenStack') return undefined;
  const name = operator.replace(/-operator$/, '');
  const override = {
    apiVersion: owner.apiVersion,
    kind: owner.kind,
    metadata: { name: owner.name, namespace: deployment.metadata.namespace },
    spec: { operatorOverrides: [{ name, replicas: 0 }] },
  };
  return `echo ${quoted(JSON.stringify(override))} | kubectl apply --server-side --force-conflicts --field-manager=stop-${name} -f -`;
}

/** OLM starts an operator again for as long as its ClusterServiceVersion exists. */
function stopCommands(deployment: Deployment, operator: string, { subscriptions }: Survey): string[] {
  const { namespace = '', name } = deployment.metadata;
  const csv = labelOf(deployment, 'olm.owner');
  if (csv === undefined)
    return [
      overrideCommand(deployment, operator) ??
        `kubectl scale deployment ${name} -n ${namespace} --replicas=0`,
    ];
  return [
    ...subscriptions
      .filter(
        (each) => each.metadata.namespace === namespace && textAt(each, 'status', 'installedCSV') === csv,
      )
      .map(
        ({ metadata }) =>
          `kubectl delete subscriptions.operators.coreos.com ${metadata.name} -n ${namespace}`,
      ),
    `kubectl delete clusterserviceversion ${quoted(csv)} -n ${namespace}`,
  ];
}

export const runningOriginals = (survey: Survey): Obstacle[] =>
  survey.originals.flatMap(({ name }) =>
    deploymentsOf(survey, name)
      .filter(isRunning)
      .map((deployment) => ({
        object: `Deployment ${pathOf(deployment)}`,
        why: 'two controllers would rewrite the same objects',
        commands: stopCommands(deployment, name, survey),
      })),
  );

/** Only a webhook that names nothing but the originals' groups is theirs. Any other is some policy's. */
export function webhooksInTheWay({ webhooks, originals }: Survey): Obstacle[] {
  const isTheirs = (webhook: unknown) => {
    const groups = listAt(webhook, 'rules').flatMap((rule) => listAt(rule, 'apiGroups'));
    return groups.length > 0 && groups.every((name) => originals.some(({ group }) => group === name));
  };
  return webhooks.flatMap((configuration) => {
    const all = listAt(configuration, 'webhooks');
    const theirs = all
      .filter(isTheirs)
      .map((webhook) => ({ name: textAt(webhook, 'name'), $patch: 'delete' }));
    if (theirs.length === 0) return [];
    const target = `${configuration.kind.toLowerCase()} ${quoted(configuration.metadata.name)}`;
    return {
      object: `${configuration.kind} ${configuration.metadata.name}`,
      why: 'every write fails once its server is gone',
      commands: [
        theirs.length === all.length
          ? `kubectl delete ${target} --ignore-not-found`
          : `kubectl patch ${target} -p ${quoted(JSON.stringify({ webhooks: theirs }))}`,
      ],
    };
  });
}

const NO_CONVERSION = quoted(JSON.stringify({ spec: { conversion: { strategy: 'None', webhook: null } } }));

export const crdsInTheWay = ({ kinds }: Survey): Obstacle[] =>
  kinds
    .filter(
      ({ isKnown, hasOurSchema, hasConversionWebhook }) => isKnown && (!hasOurSchema || hasConversionWebhook),
    )
    .map(({ kind, hasConversionWebhook }) => ({
      object: `CustomResourceDefinition ${resourceName(kind)}`,
      why: hasConversionWebhook
        ? "its objects cannot be read without the original's webhook"
        : "it lacks Plinth's fields",
      commands: hasConversionWebhook
        ? [`kubectl patch crd ${resourceName(kind)} --type=merge -p ${NO_CONVERSION}`]
        : [],
    }));

function environmentOf({ metadata, spec }: Deployment): Map<string, string> {
  const variables = (spec?.template.spec?.containers ?? []).flatMap(({ env = [] }) => env);
  return new Map(
    variables.flatMap((variable) => {
      const isOwnNamespace = valueAt(variable, 'valueFrom', 'fieldRef', 'fieldPath') === 'metadata.namespace';
      const value = isOwnNamespace ? metadata.namespace : variable.value;
      return value ? [[variable.name, value] as const] : [];
    }),
  );
}

/** The flags that give the apps what an original had in its environment, each as `app.flag=value`. */
export function flagsFor({ name, apps }: Original, survey: Survey): string[] {
  const environment = new Map(deploymentsOf(survey, name).flatMap((each) => [...environmentOf(each)]));
  const inherited = APPS.filter((app) => apps.includes(app.name)).flatMap((app) =>
    flagsOf(app)
      .filter(([flag]) => app.flags?.[flag])
      .flatMap(([flag, { aliases = [] }]) => {
        const [value] = aliases.flatMap((alias) => environment.get(alias) ?? []);
        return value === undefined ? [] : `${app.name}.${flag}=${value}`;
      }),
  );
  return apps.includes('placement') ? [...inherited, 'placement.control-plane-mode=off'] : inherited;
}
