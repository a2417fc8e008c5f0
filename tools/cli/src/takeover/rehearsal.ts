// What the apps would do with an original's objects once their own CRDs are in place.
import { type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import { PRODUCTS } from '../apps';
import type { AppFlags } from '../cluster/app-flags';
import type { Cluster } from '../cluster/connect';
import { dryRun } from '../dry-run/dry-run';
import { type Change, type Forecast, forecastOf } from '../dry-run/outcome';
import { World } from '../dry-run/world';
import { fullNameOf, isOfKind, resourceOf } from '../kinds';
import { count } from '../output/print';
import { recordAt, showPath } from '../paths';
import { admit } from '../schema/admit';
import { UNKNOWN_FIELD } from '../schema/structure';
import type { Survey } from './survey';

/** An object as our CRD would serve it, and the fields of its spec that it would drop. */
function underOurCrd(stored: KubeObject): { object: KubeObject; dropped: string[] } {
  const resource = resourceOf(stored);
  if (!resource) return { object: stored, dropped: [] };
  const served = { ...stored, apiVersion: resource.apiVersion };
  const { object, faults } = admit(resource, served);
  return {
    object: { ...served, ...recordAt(object), metadata: stored.metadata },
    dropped: faults
      .filter(({ message }) => message.startsWith(UNKNOWN_FIELD))
      .map(({ path }) => showPath(path)),
  };
}

/** The cluster as it reads once the CRDs of these apps are ours. */
function withOurCrds(cluster: Cluster, { kinds }: Survey, apps: readonly string[]): Pick<Cluster, 'tryList'> {
  const ours = PRODUCTS.filter(({ app }) => apps.includes(app.name))
    .flatMap(({ resources, internalResources = [] }) => [...resources, ...internalResources])
    .map(resourceName);
  const objects = kinds.flatMap((each) => each.objects).map((object) => underOurCrd(object).object);
  return {
    tryList: <T extends KubeObject>(kind: Kind<T>, namespace: string | undefined) =>
      ours.includes(resourceName(kind))
        ? Promise.resolve(
            objects
              .filter(
                (object) => isOfKind(object, kind) && (!namespace || object.metadata.namespace === namespace),
              )
              .filter((object) => kind.is(object)),
          )
        : cluster.tryList(kind, namespace),
  };
}

/** The namespaces that have an object which Plinth would act on. */
export const namespacesIn = ({ kinds }: Survey): string[] =>
  [
    ...new Set(
      kinds
        .filter(({ isKnown }) => isKnown)
        .flatMap(({ objects }) => objects.flatMap(({ metadata }) => metadata.namespace ?? [])),
    ),
  ].sort();

export async function rehearse(cluster: Cluster, survey: Survey, flags: AppFlags): Promise<Forecast> {
  const apps = survey.originals.flatMap((original) => original.apps);
  const world = new World(withOurCrds(cluster, survey, apps));
  return forecastOf(await dryRun([], world, flags, cluster.server, namespacesIn(survey)));
}

/** Jobs and pods are made again, and the original's files go only once no pod has them. */
const isReplaced = ({ kind, name }: Change) =>
  kind === 'Job' || kind === 'Pod' || (kind === 'Secret' && /-(config-data|scripts)$/.test(name));

/** What would be gone, or no longer work, after the takeover. */
export function lossesOf({ kinds }: Survey, { objects, addresses }: Forecast): string[] {
  return [
    ...kinds
      .filter(({ isKnown, objects: stored }) => !isKnown && stored.length > 0)
      .map(
        ({ kind, objects: stored }) =>
          `nothing would act on ${count(stored.length, 'object')} of the kind ${kind.kind}`,
      ),
    ...kinds
      .flatMap((each) => each.objects)
      .flatMap((object) =>
        underOurCrd(object).dropped.map(
          (field) => `${fullNameOf(object)} would lose ${field}, which Plinth does not have`,
        ),
      ),
    ...addresses
      .filter(({ action }) => action === 'free')
      .map(({ host, network, ip, mac }) => `${host} would lose ${ip ?? mac ?? ''} on ${network}`),
    ...objects
      .filter((change) => change.action === 'delete' && !isReplaced(change))
      .map(
        ({ kind, namespace, name }) => `${kind} ${namespace ? `${namespace}/` : ''}${name} would be deleted`,
      ),
  ];
}
