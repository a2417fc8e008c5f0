import { controllerOf, finalizersOf, type KubeObject, nameOf, Secret } from '@plinth/api-kubernetes';
import type { ServiceState } from '@plinth/openstack';
import { type DurableState, stateRef } from '@plinth/runtime';
import type { Inputs } from './inputs';
import { KEYSTONE, NAMES } from './profile';

export function durableState(
  { api, keys }: Inputs,
  { present, expected, showsRestore }: ServiceState,
): DurableState {
  const expectsKeys = expected.length > 0 && !api.spec.externalKeystoneAPI;
  return {
    present: [...present, ...(keys.secret ? [stateRef(keys.secret)] : [])],
    expected: expectsKeys ? [{ kind: Secret.kind, name: NAMES.keys }, ...expected] : [],
    showsRestore,
  };
}

/** What shows that a schema exists, whose credentials new keys could not read. None of it is made before the keys. */
export function signOfSchema(inputs: Inputs): string | undefined {
  const { api, release, deployment, cronJob, dbSync, bootstrap, revisions, apiPods } = inputs;
  const { database } = inputs.database;
  const isEarlierDatabase =
    database !== undefined &&
    controllerOf(database)?.uid !== api.metadata.uid &&
    finalizersOf(database).some((name) => KEYSTONE.finalizers.includes(name));
  const signs: (KubeObject | undefined)[] = [
    release.record,
    deployment,
    ...apiPods,
    cronJob,
    dbSync,
    bootstrap,
    ...revisions,
    isEarlierDatabase ? database : undefined,
  ];
  const sign = signs.find(Boolean);
  if (sign) return nameOf(sign);
  return (api.status?.hash?.dbsync ?? api.status?.hash?.bootstrap) === undefined ? undefined : 'the status';
}
