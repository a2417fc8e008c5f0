// What `plinth takeover` reads.
import { Deployment, defineKind, type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import { RESOURCES } from '../apps';
import type { Cluster } from '../cluster/connect';
import { listAt, textAt, valueAt } from '../paths';
import { type Original, ORIGINALS } from './originals';

const clusterKind = (group: string, kind: string) =>
  defineKind({ group, version: 'v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: false });

const Crd = clusterKind('apiextensions.k8s.io', 'CustomResourceDefinition');

const WEBHOOK_KINDS = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'].map((kind) =>
  clusterKind('admissionregistration.k8s.io', kind),
);

const Subscription = defineKind({
  group: 'operators.coreos.com',
  version: 'v1alpha1',
  kind: 'Subscription',
  plural: 'subscriptions',
  namespaced: true,
});

export interface InstalledKind {
  /** At the version that is stored, which can be read without a conversion webhook. */
  readonly kind: Kind;
  /** Whether Plinth has a controller for it. */
  readonly isKnown: boolean;
  readonly hasOurSchema: boolean;
  readonly hasConversionWebhook: boolean;
  readonly objects: readonly KubeObject[];
}

export interface Survey {
  /** Those whose CRDs are installed. */
  readonly originals: readonly Original[];
  readonly kinds: readonly InstalledKind[];
  readonly deployments: readonly Deployment[];
  readonly webhooks: readonly KubeObject[];
  readonly subscriptions: readonly KubeObject[];
}

async function readKind(cluster: Cluster, crd: KubeObject): Promise<InstalledKind> {
  const text = (...path: string[]) => textAt(crd, 'spec', ...path) ?? '';
  const stored = listAt(crd, 'spec', 'versions').find((version) => valueAt(version, 'storage') === true);
  const kind = defineKind({
    group: text('group'),
    version: textAt(stored, 'name') ?? '',
    kind: text('names', 'kind'),
    plural: text('names', 'plural'),
    namespaced: text('scope') === 'Namespaced',
  });
  const resource = RESOURCES.find((each) => resourceName(each) === crd.metadata.name);
  const description = textAt(stored, 'schema', 'openAPIV3Schema', 'description');
  return {
    kind,
    isKnown: resource !== undefined,
    hasOurSchema: resource !== undefined && description === resource.definition.description,
    hasConversionWebhook: text('conversion', 'strategy') === 'Webhook',
    objects: await cluster.list(kind, undefined),
  };
}

export async function readSurvey(cluster: Cluster): Promise<Survey> {
  const crds = await cluster.list(Crd, undefined);
  const inGroup = (group: string) => crds.filter((crd) => textAt(crd, 'spec', 'group') === group);
  const originals = ORIGINALS.filter(({ group }) => inGroup(group).length > 0);
  const [kinds, deployments, webhooks, subscriptions] = await Promise.all([
    Promise.all(originals.flatMap(({ group }) => inGroup(group)).map((crd) => readKind(cluster, crd))),
    cluster.list(Deployment, undefined),
    Promise.all(WEBHOOK_KINDS.map((kind) => cluster.list(kind, undefined))),
    cluster.list(Subscription, undefined),
  ]);
  return { originals, kinds, deployments, webhooks: webhooks.flat(), subscriptions };
}
