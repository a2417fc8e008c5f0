import { controllerOf, finalizersOf, type KubeObject, nameOf, Secret } from '@plinth/api-kubernetes';
import { serviceState } from '@plinth/openstack';
import { type DurableState, stateRef } from '@plinth/runtime';
import type { Inputs } from './gather';
import { KEYSTONE, NAMES } from './profile';

export function durableState(inputs: Inputs): DurableState {
  const { api, keys } = inputs;
  const { present, expected, showsRestore } = serviceState(inputs);
  const expectsKeys = expected.length > 0 && !api.spec.externalKeystoneAPI;
  return {
    present: [...present, ...(keys.secret ? [stateRef(keys.secret)] : [])],
    expected: expectsKeys ? [{ kind: Secret.kind, name: NAMES.keys }, ...expected] : [],
    showsRestore,
  };
}

/** What shows that a schema exists, whose credentials new keys could not read. None of it is made before the keys. */
export function signOfSchema(inputs: Inputs): string | undefined {
  const { api, releases, deployment, cronJob, dbSync, bootstrap, config, apiPods } = inputs;
  const { database } = inputs.database;
  const isEarlierDatabase =
    database !== undefined &&
    controllerOf(database)?.uid !== api.metadata.uid &&
    finalizersOf(database).some((name) => KEYSTONE.finalizers.includes(name));
  const signs: (KubeObject | undefined)[] = [
    releases.record,
    deployment,
    ...apiPods,
    cronJob,
    dbSync,
    bootstrap,
    config.config,
    isEarlierDatabase ? database : undefined,
  ];
  const sign = signs.find(Boolean);
  if (sign) return nameOf(sign);
  return (api.status?.hash?.dbsync ?? api.status?.hash?.bootstrap) === undefined ? undefined : 'the status';
}
