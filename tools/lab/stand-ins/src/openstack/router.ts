import { Route } from '@plinth/api-openstack';
import { type Lab, simulate } from '@plinth/lab';
import { mayDo, type Refusal, startAdmission, type User } from '../admission';
import { report } from './common';

const certificatesOf = (route: Route | undefined) => {
  const { certificate, key, caCertificate, destinationCACertificate } = route?.spec.tls ?? {};
  return [certificate, key, caCertificate, destinationCACertificate].map((pem) => pem ?? '').join('\0');
};

/** As OpenShift's API does, it takes a host or a certificate only from those with a right on `routes/custom-host`. */
export const enforceCustomHost = (lab: Lab): Promise<void> =>
  startAdmission(lab, Route, async (route, old, user: User): Promise<Refusal[]> => {
    const attributes = {
      namespace: route.metadata.namespace,
      group: Route.group,
      resource: Route.plural,
      subresource: 'custom-host',
    };
    const may = (verb: string) => mayDo(lab.client, user, { ...attributes, verb });
    const movesHost =
      (route.spec.host ?? '') !== (old?.spec.host ?? '') ||
      (old && route.spec.subdomain !== old.spec.subdomain);
    const setsCertificate = ![certificatesOf(old), certificatesOf(undefined)].includes(certificatesOf(route));
    return [
      movesHost && !(await may(old ? 'update' : 'create')) && 'you may not set the host of a Route',
      setsCertificate &&
        !(await may('update')) &&
        !(await may('create')) &&
        'you may not set the certificates of a Route',
    ];
  });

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
