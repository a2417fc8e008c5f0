import { Route } from '@plinth/api-openstack';
import { type Lab, simulate } from '@plinth/lab';
import { report } from './common';

/**
 * Stands in for OpenShift's router in the namespaces that it `serves`, and carries no traffic. It gives each Route a host
 * in `apps.example.org`, and refuses a host that starts with `taken`.
 */
export async function simulateRouter(lab: Lab, serves: (namespace: string) => boolean): Promise<void> {
  await simulate(lab, 'router', Route, async (route, client) => {
    const { namespace = '', name } = route.metadata;
    const { host } = route.spec;
    if (!serves(namespace)) return;
    if (!host) {
      await client.mergePatch(Route, route.metadata, {
        spec: { host: `${name}-${namespace}.apps.example.org` },
      });
      return;
    }
    const verdict = host.startsWith('taken')
      ? { status: 'False', message: 'an older route has this host' }
      : { status: 'True' };
    await report(client, Route, route, {
      ingress: [{ host, conditions: [{ type: 'Admitted', ...verdict }] }],
    });
  });
}
