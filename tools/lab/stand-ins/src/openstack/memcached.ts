import { complete, controllerReference, isTerminating, Pod, Service } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { isTrue } from '@plinth/conditions';
import { type Lab, NotYet, simulate } from '@plinth/lab';
import { report, restrictedPod, trueConditions } from './common';

/** Stands in for the Memcached operator. Given an image it runs a real server, and without one it only reports. */
export async function simulateMemcached(lab: Lab, image?: string): Promise<void> {
  await simulate(lab, 'memcached-operator', Memcached, async (cache, client) => {
    if (isTerminating(cache) || cache.status) return;
    const { namespace = '', name } = cache.metadata;
    if (image !== undefined) {
      const shared = {
        namespace,
        labels: { app: 'memcached', cr: name },
        ownerReferences: [controllerReference(cache)],
      };
      await client.apply(
        Service,
        complete(Service, {
          metadata: { ...shared, name },
          spec: { clusterIP: 'None', selector: shared.labels },
        }),
      );
      const spec = {
        ...restrictedPod({ name: 'memcached', image, command: ['memcached'] }),
        hostname: `${name}-0`,
        subdomain: name,
      };
      const pod = await client.apply(
        Pod,
        complete(Pod, { metadata: { ...shared, name: `${name}-0` }, spec }),
      );
      if (!isTrue(pod.status?.conditions, 'Ready')) throw new NotYet('the server is starting');
    }
    const server = `${name}-0.${name}.${namespace}.svc:11211`;
    await report(client, Memcached, cache, {
      serverList: [server],
      serverListWithInet: [`inet:${server}`],
      conditions: trueConditions(cache, 'Ready'),
    });
  });
}
