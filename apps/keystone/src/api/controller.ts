import { KeystoneApi } from '@plinth/api-keystone';
import {
  type DefaultImages,
  defineService,
  type Monitor,
  onceReady,
  type ServiceFacts,
  STEPS,
  textsFor,
  type Urls,
  urlsOf,
} from '@plinth/openstack';
import type { Controller, Step, StepResult } from '@plinth/runtime';
import { servedRequest } from '../keys/credential-plan';
import { configure } from './configure';
import { expose } from './expose';
import { planExternal } from './external';
import { gather, layoutOf } from './gather';
import type { Inputs } from './inputs';
import { BOOTSTRAP, extend } from './plan';
import { KEYSTONE } from './profile';
import { durableState } from './restore';
import { awaitDependants, onDeletion } from './teardown';

const KEYSTONE_TEXTS = {
  RabbitMqTransportURLReady: textsFor(
    'RabbitMqTransportURL',
    'not started',
    'creation in progress',
    'successfully created',
    'error occured',
  ),
  LDAPDomainsReady: textsFor(
    'LDAP domains',
    'not created',
    'creation in progress',
    'created',
    'error occurred',
  ),
  LDAPBindReady: textsFor('LDAP bind', 'not checked', 'is being checked', 'works', 'fails:'),
  CredentialKeysReady: textsFor(
    'Credential keys',
    'not checked',
    'rotation in progress',
    'are current',
    'rotation error occurred',
  ),
};

function status(
  inputs: Inputs,
  results: readonly StepResult[],
  facts: ServiceFacts | undefined,
): KeystoneApi['status'] {
  const { api, subject, exposures } = inputs;
  const before = api.status ?? {};
  const after = onceReady(results);
  const published = (step: Pick<Step, 'id'>, urls: Urls) => ({
    apiEndpoints: after(step, urls, before.apiEndpoints),
    region: after(step, api.spec.region, before.region),
  });
  if (!facts) return { ...published(STEPS.config, urlsOf(subject, exposures)), readyCount: 0 };
  return {
    ...published(BOOTSTRAP, facts.urls),
    transportURLSecret: inputs.bus.secretName || undefined,
    credentialRotation: servedRequest(inputs.keys, before.credentialRotation),
  };
}

export const apiController = (images: DefaultImages, monitor: Monitor): Controller =>
  defineService({
    profile: KEYSTONE,
    resource: KeystoneApi,
    images,
    monitor,
    layout: layoutOf,
    gather: (shared, sources) => gather(shared, sources, monitor.http),
    planInstead: (inputs) => (inputs.api.spec.externalKeystoneAPI ? planExternal(inputs) : undefined),
    expose,
    configure,
    extend,
    state: durableState,
    additions: {
      // The last four mark an older manifest, which has another database protocol and other Services.
      spec: [
        'externalCache',
        'ldapDomains',
        'databaseUser',
        'passwordSelectors.database',
        'debug',
        'externalEndpoints',
      ],
      status: ['credentialRotation'],
    },
    texts: KEYSTONE_TEXTS,
    status,
    awaitDependants,
    onDeletion,
  });
