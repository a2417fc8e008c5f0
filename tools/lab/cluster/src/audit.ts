import { isList, isRecord } from '@plinth/api-kubernetes';

/** Where the lab's apps have their service accounts and Leases. */
export const SYSTEM_NAMESPACE = 'plinth-system';

/** The API server logs the apps' requests, so that tests can count them without trusting the apps. */
export const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived', 'ResponseStarted'],
  rules: [
    { level: 'None', verbs: ['update'], resources: [{ group: 'coordination.k8s.io' }] },
    { level: 'Metadata', userGroups: ['system:serviceaccounts'] },
  ],
};

export interface AuditedRequest {
  readonly verb: string;
  /** With its subresource, as in `openstacknets/status`. */
  readonly resource: string;
  readonly namespace: string;
  readonly name: string;
  readonly code: number;
  /** The pod that sent it, if one did. */
  readonly pod: string;
  /** When it arrived and when it was answered, in milliseconds. */
  readonly from: number;
  readonly to: number;
}

export const isWrite = ({ verb }: AuditedRequest): boolean => !['get', 'list', 'watch'].includes(verb);

const fields = (value: unknown) => (isRecord(value) ? value : {});
const text = (value: unknown) => (typeof value === 'string' ? value : '');

/** From an event of the audit log. */
export function toAuditedRequest(event: unknown): AuditedRequest {
  const { verb, objectRef, responseStatus, user, requestReceivedTimestamp, stageTimestamp } = fields(event);
  const pods = fields(fields(user).extra)['authentication.kubernetes.io/pod-name'];
  const { resource, subresource, namespace, name } = fields(objectRef);
  return {
    verb: text(verb),
    resource: [text(resource), text(subresource)].filter(Boolean).join('/'),
    namespace: text(namespace),
    name: text(name),
    code: Number(fields(responseStatus).code),
    pod: isList(pods) ? text(pods[0]) : '',
    from: Date.parse(text(requestReceivedTimestamp)),
    to: Date.parse(text(stageTimestamp)),
  };
}
