import type { KeystoneApi } from '@plinth/api-keystone';
import { nameOf, Secret, secretValue } from '@plinth/api-kubernetes';
import { TransportUrl } from '@plinth/api-openstack';
import { awaiting, done, findCondition, type Outcome, waiting } from '@plinth/conditions';
import { IN_PROGRESS, missing, ownedMetadata, readValue, type Sections } from '@plinth/openstack';
import { combine, discard, ensure, type Reader, type Work, type Write } from '@plinth/runtime';
import type { Inputs } from './inputs';

const transportName = ({ metadata }: KeystoneApi) => `${metadata.name}-keystone-transport`;

const busOf = ({ spec }: KeystoneApi): KeystoneApi['spec']['notificationsBus'] =>
  spec.notificationsBus ?? (spec.rabbitMqClusterName ? { cluster: spec.rabbitMqClusterName } : undefined);

export async function gatherBus(api: KeystoneApi, read: Reader) {
  const { namespace } = api.metadata;
  const transport = await read.get(TransportUrl, { namespace, name: transportName(api) });
  const secretName = transport?.status?.secretName ?? '';
  const secret = await read.get(Secret, { namespace, name: secretName });
  return { transport, secretName, secret, hasOperator: read.isInstalled(TransportUrl) };
}

export interface Notifications {
  /** Absent where the spec asks for none. */
  readonly work?: Work;
  /** These hold once its outcome is ready. */
  readonly sections: Sections;
  readonly url: string;
  readonly hasQuorumQueues: boolean;
}

function awaitTransport({ transport }: Inputs['bus']): Outcome | undefined {
  if (!transport) return IN_PROGRESS;
  const ready = findCondition(transport.status?.conditions, 'Ready');
  if (transport.status?.secretName && ready?.status !== 'False') return undefined;
  const said = ready?.status === 'False' ? `, which says: ${ready.message ?? ''}` : '';
  return waiting('WaitingForTransport', `waiting for infra-operator on ${nameOf(transport)}${said}`, {
    awaited: awaiting(transport),
  });
}

/** Asks infra-operator for a login on RabbitMQ, and has Keystone announce its changes there. */
export function planNotifications({ api, subject, bus }: Inputs): Notifications {
  const none = { sections: {}, url: '', hasQuorumQueues: false };
  const wanted = busOf(api);
  if (!wanted) return none;
  if (!bus.hasOperator) {
    const remedy =
      'install infra-operator, or set [oslo_messaging_notifications] in spec.customServiceConfig';
    return {
      ...none,
      work: { outcome: missing(`the ${TransportUrl.kind} CRD is not installed`, { remedy }) },
    };
  }
  const manifest = {
    metadata: ownedMetadata(subject, transportName(api)),
    spec: { rabbitmqClusterName: wanted.cluster, username: wanted.user, vhost: wanted.vhost },
  };
  const given = readValue(bus.secretName, bus.secret, 'transport_url', 'configuration');
  const quorum = secretValue(bus.secret, 'quorumqueues') === 'true' || undefined;
  return {
    work: combine(ensure(subject.owner, TransportUrl, manifest, bus.transport), {
      outcome: awaitTransport(bus) ?? given.problem ?? done,
    }),
    sections: {
      oslo_messaging_notifications: {
        driver: 'messagingv2',
        transport_url: given.value,
        topics: 'notifications,barbican_notifications',
      },
      oslo_messaging_rabbit: {
        rabbit_quorum_queue: quorum,
        rabbit_transient_quorum_queue: quorum,
        amqp_durable_queues: quorum,
      },
    },
    url: given.value ?? '',
    hasQuorumQueues: quorum ?? false,
  };
}

/** The URL, and each password in it as a log might quote it. */
export const secretsIn = (url: string): string[] => [
  url,
  ...[...url.matchAll(/(?:\/\/|,)[^:@,/]*:([^@]+)@/g)].map(([, password = '']) => password),
];

const AMQP_PORT = '5672';

/** The URL may name several servers, each with a login of its own. */
export const busPortsIn = (url: string): number[] =>
  (/\/\/([^/]+)/.exec(url)?.[1]?.split(',') ?? []).map((server) =>
    Number(/:(\d+)$/.exec(server)?.[1] ?? AMQP_PORT),
  );

export const discardBus = ({ api, subject, bus }: Inputs, which: 'unused' | 'all'): readonly Write[] =>
  (which === 'unused' && busOf(api)
    ? undefined
    : discard(subject.owner, TransportUrl, bus.transport).writes) ?? [];
