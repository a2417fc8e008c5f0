import { KeystoneApi } from '@plinth/api-keystone';
import { groupBy, Secret } from '@plinth/api-kubernetes';
import type { GaugeDefinition } from '@plinth/runtime';
import { servingAmong } from '@plinth/openstack';
import { NAMES } from '../api/profile';
import { dueAt } from './schedule';

export const rotationGauge: GaugeDefinition = {
  name: 'plinth_keystone_key_rotation_due_timestamp_seconds',
  help: 'When the token keys are to rotate next. A time that stays in the past means that rotation is stuck.',
  labelNames: ['namespace'],
  async collect(read) {
    const byNamespace = groupBy(await read.list(KeystoneApi), ({ metadata }) => metadata.namespace ?? '');
    const samples = [...byNamespace].map(async ([namespace, apis]) => {
      const [api, keys] = [servingAmong(apis), await read.get(Secret, { namespace, name: NAMES.keys })];
      const due = api && keys && dueAt(api, keys);
      return due ? [{ labels: { namespace }, value: due.getTime() / 1000 }] : [];
    });
    return (await Promise.all(samples)).flat();
  },
};
