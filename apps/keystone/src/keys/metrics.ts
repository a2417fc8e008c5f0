import { KeystoneApi } from '@plinth/api-keystone';
import { groupBy, Secret } from '@plinth/api-kubernetes';
import { servingAmong } from '@plinth/openstack';
import type { GaugeDefinition } from '@plinth/runtime';
import { NAMES } from '../api/profile';
import { dueAt } from './schedule';

export function rotationGauge(): GaugeDefinition {
  /** By namespace. One whose keys cannot be read keeps its last value, so that its alert stays. */
  let dueTimes = new Map<string, Date | undefined>();
  return {
    name: 'plinth_keystone_key_rotation_due_timestamp_seconds',
    help: 'When the token keys are to rotate next. A time that stays in the past means that rotation is stuck.',
    labelNames: ['namespace'],
    async collect(read, onError) {
      const byNamespace = groupBy(await read.list(KeystoneApi), ({ metadata }) => metadata.namespace ?? '');
      const dueIn = async (namespace: string, api: KeystoneApi | undefined) => {
        try {
          const keys = await read.get(Secret, { namespace, name: NAMES.keys });
          return api && keys && dueAt(KeystoneApi.withDefaults(api), keys);
        } catch (error) {
          onError?.(error);
          return dueTimes.get(namespace);
        }
      };
      const entries = [...byNamespace].map(
        async ([namespace, apis]) => [namespace, await dueIn(namespace, servingAmong(apis))] as const,
      );
      dueTimes = new Map(await Promise.all(entries));
      return [...dueTimes].flatMap(([namespace, due]) =>
        due ? [{ labels: { namespace }, value: due.getTime() / 1000 }] : [],
      );
    },
  };
}
