import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Secret } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { all, exposuresOf, gatherService, refTo, servingAmong } from '@plinth/openstack';
import type { Sources } from '@plinth/runtime';
import { PLACEMENT } from './profile';

export type Inputs = Awaited<ReturnType<typeof gather>>;

export async function gather(api: PlacementApi, sources: Sources, defaultImage: string) {
  const { read } = sources;
  const { metadata, spec } = api;
  const { namespace, name } = metadata;
  const subject = { profile: PLACEMENT, owner: api };
  // The Services and the catalog objects have fixed names, which is why a namespace has one PlacementAPI.
  const layout = {
    subject,
    exposures: exposuresOf(subject, PLACEMENT.name),
    names: { deployment: name, dbSync: `${name}-db-sync` },
    image: spec.containerImage || defaultImage,
  };
  const sharedLogin = { secretName: spec.secret, key: 'PlacementDatabasePassword', user: undefined };
  const { service, apis, keystones, ...found } = await all({
    service: gatherService(layout, sources, sharedLogin),
    apis: read.list(PlacementApi, { namespace }),
    keystones: read.list(KeystoneApi, { namespace }),
    credential: read.get(Secret, refTo(subject, spec.auth?.applicationCredentialSecret ?? '')),
    entry: read.get(KeystoneService, refTo(subject, PLACEMENT.name)),
    endpoints: read.get(KeystoneEndpoint, refTo(subject, PLACEMENT.name)),
  });
  return { ...service, ...found, api, serving: servingAmong(apis), keystone: servingAmong(keystones) };
}
