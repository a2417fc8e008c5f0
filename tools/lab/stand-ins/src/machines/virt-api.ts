import type { IncomingMessage } from 'node:http';
import { isList, isRecord, type ObjectRef } from '@plinth/api-kubernetes';
import { KUBEVIRT_SUBRESOURCES, VirtualMachine } from '@plinth/api-machines';
import type { Interceptor } from '@plinth/lab';
import { type ApiClient, ApiError, messageOf } from '@plinth/runtime';
import { mayDo } from '../admission';

const { group, version } = KUBEVIRT_SUBRESOURCES;
const ACTION = new RegExp(
  `^/apis/${group}/${version}/namespaces/([^/]+)/virtualmachines/([^/]+)/(start|stop)(\\?|$)`,
);

/** Asks the real API server whether the caller's token has the right, as it would for an aggregated API. */
export async function isAllowed(
  client: ApiClient,
  request: IncomingMessage,
  ref: ObjectRef,
  subresource: string,
): Promise<boolean> {
  const token = request.headers.authorization?.replace(/^Bearer /, '');
  const path = '/apis/authentication.k8s.io/v1/tokenreviews';
  const reply = token && (await client.request({ method: 'POST', path, body: { spec: { token } } }));
  const user = isRecord(reply) && isRecord(reply.status) ? reply.status.user : undefined;
  if (!isRecord(user) || typeof user.username !== 'string') return false;
  return mayDo(
    client,
    { username: user.username, groups: isList(user.groups) ? user.groups.map(String) : [] },
    { ...ref, group, resource: VirtualMachine.plural, subresource, verb: 'update' },
  );
}

/** Answers `start` and `stop` in the place of KubeVirt's API. `act` refuses by throwing an `ApiError`. */
export const virtApi =
  (
    act: (ref: ObjectRef, action: 'Start' | 'Stop') => Promise<void>,
    allows: (request: IncomingMessage, ref: ObjectRef, subresource: string) => Promise<boolean>,
  ): Interceptor =>
  (request, response) => {
    const [, namespace, name, action] = ACTION.exec(request.url ?? '') ?? [];
    if (request.method !== 'PUT' || !name || !action) return false;
    const serve = async () => {
      if (!(await allows(request, { namespace, name }, action)))
        throw new ApiError(403, `not allowed to ${action} ${name}`);
      await act({ namespace, name }, action === 'start' ? 'Start' : 'Stop');
    };
    request.resume();
    serve().then(
      () => response.writeHead(202).end(),
      (error: unknown) => {
        const code = error instanceof ApiError ? error.code : 500;
        const status = {
          apiVersion: 'v1',
          kind: 'Status',
          status: 'Failure',
          code,
          message: messageOf(error),
        };
        response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(status));
      },
    );
    return true;
  };
