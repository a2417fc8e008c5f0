import { KeystoneApplicationCredential } from '@plinth/api-keystone';
import { isTerminating } from '@plinth/api-kubernetes';
import { IdentityError } from '@plinth/keystone-client';
import { reportFailure } from '@plinth/openstack';
import {
  ApiError,
  type Call,
  type Controller,
  defineController,
  type RequestGuard,
  stateRef,
  type Use,
} from '@plinth/runtime';
import { LRUCache } from 'lru-cache';
import { type CatalogOptions, sendCall } from '../catalog/connect';
import { SERVICE_PROJECT } from '../catalog/user-gather';
import { gather, type Inputs } from './gather';
import { AS_USER } from './issue';
import { NodeSet } from './node-sets';
import { plan, planOrphaning, planTeardown } from './plan';
import { report } from './report';

const MAX_REMEMBERED = 10_000;

export const APPLICATION_CREDENTIAL_USES: readonly Use[] = [
  { kind: KeystoneApplicationCredential },
  { kind: NodeSet },
];

export function applicationCredentialController(options: CatalogOptions): Controller {
  const refusals = new LRUCache<string, string>({ max: MAX_REMEMBERED });

  /** Keystone issues a credential only to the user who asks for it. */
  async function sendAsUser({ method, path, body }: Call, inputs: Inputs, guard: RequestGuard | undefined) {
    const { credential, link, password } = inputs;
    if (!link.catalog || password.problem) throw new Error('the user has no login');
    const { login, found } = link.catalog;
    const client = options
      .clientFor(credential.metadata.namespace ?? '', login)
      .as({ user: credential.spec.userName, password: password.value, project: SERVICE_PROJECT });
    try {
      await client.send(method, path, body, guard);
    } catch (error) {
      if (!(error instanceof IdentityError) || error.status >= 500 || error.status === 409) throw error;
      if (error.status === 401) refusals.set(found.loginVersion, error.message);
      throw new ApiError(400, error.message);
    }
  }

  return defineController({
    kind: KeystoneApplicationCredential,
    gather: (object, sources) =>
      gather(KeystoneApplicationCredential.withDefaults(object), sources, options, refusals),
    plan: (inputs) => plan(inputs, options),
    send: (call, inputs, guard) =>
      call.purpose === AS_USER
        ? sendAsUser(call, inputs, guard)
        : sendCall(call, inputs.link, options, guard),
    state: ({ secrets }) => ({ present: secrets.filter((secret) => !isTerminating(secret)).map(stateRef) }),
    marker: () => ({}),
    finalizer: {
      name: 'openstack.org/applicationcredential',
      plan: (inputs) => planTeardown(inputs, options),
      planOrphaning,
    },
    report,
    reportFailure,
  });
}
