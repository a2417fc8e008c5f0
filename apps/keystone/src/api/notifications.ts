import type { KeystoneApi } from '@plinth/api-keystone';
import { annotationOf, isTerminating, nameOf, Secret, secretValue } from '@plinth/api-kubernetes';
import { TransportUrl } from '@plinth/api-openstack';
import { awaiting, done, findCondition, type Outcome, waiting } from '@plinth/conditions';
import {
  addFinalizer,
  IN_PROGRESS,
  missing,
  ownedMetadata,
  readValue,
  removeFinalizers,
  type Sections,
} from '@plinth/openstack';
import { combine, discard, ensure, type Reader, type Work, type Write } from '@plinth/runtime';
import type { Inputs } from './inputs';
import { KEYSTONE } from './profile';

const transportName = ({ metadata }: KeystoneApi) => `${metadata.name}-keystone-transport`;

/** On a TransportURL that the spec asks for, and that goes when the spec no longer does. */
const FROM_SPEC = 'plinth.internal/from-spec';

/** infra-operator keeps a former login for as long as its Secret has a finalizer that ends like this. */
const CONSUMER = `${KEYSTONE.finalizers[0]}-transport-consumer`;

type Bus = KeystoneApi['spec']['notificationsBus'];

const busIn = ({ spec }: KeystoneApi): Bus =>
  spec.notificationsBus ?? (spec.rabbitMqClusterName ? { cluster: spec.rabbitMqClusterName } : undefined);

/** The original sends notifications though the spec asks for none. They go on for as long as its TransportURL exists. */
function inheritedBus(transport: TransportUrl | undefined): Bus {
  if (!transport || isTerminating(transport) || annotationOf(transport, FROM_SPEC)) return undefined;
  const { rabbitmqClusterName, username, vhost } = transport.spec;
  return { cluster: rabbitmqClusterName, user: username, vhost };
}

const busOf = ({ api, bus }: Inputs): Bus => busIn(api) ?? inheritedBus(bus.transport);

export async function gatherBus(api: KeystoneApi, read: Reader) {
  const { namespace } = api.metadata;
  const transport = await read.get(TransportUrl, { namespace, name: transportName(api) });
  const secretName = transport?.status?.secretName ?? '';
  const secret = await read.get(Secret, { namespace, name: secretName });
  const logins = await read.list(Secret, {
    namespace,
    namePrefix: `rabbitmq-transport-url-${transportName(api)}`,
  });
  return { transport, secretName, secret, logins, hasOperator: read.isInstalled(TransportUrl) };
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

/** One that is being deleted is let go, so that infra-operator can make it again. */
function holdLogin({ secret, logins }: Inputs['bus']): Write[] {
  if (!secret || !logins.some(({ metadata }) => metadata.name === secret.metadata.name)) return [];
  return isTerminating(secret)
    ? removeFinalizers(Secret, [secret], [CONSUMER])
    : addFinalizer(Secret, secret, [CONSUMER]);
}

/** Asks infra-operator for a login on RabbitMQ, and has Keystone announce its changes there. */
export function planNotifications(inputs: Inputs): Notifications {
  const { api, subject, bus } = inputs;
  const none = { sections: {}, url: '', hasQuorumQueues: false };
  const wanted = busOf(inputs);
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
    metadata: {
      ...ownedMetadata(subject, transportName(api)),
      annotations: busIn(api) && { [FROM_SPEC]: 'true' },
    },
    spec: { rabbitmqClusterName: wanted.cluster, username: wanted.user, vhost: wanted.vhost },
  };
  const given = readValue(bus.secretName, bus.secret, 'transport_url', 'configuration');
  const quorum = secretValue(bus.secret, 'quorumqueues') === 'true' || undefined;
  return {
    work: combine(ensure(subject.owner, TransportUrl, manifest, bus.transport), {
      writes: holdLogin(bus),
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

export function releaseLogins(inputs: Inputs, which: 'unused' | 'all'): Write[] {
  const { logins, secretName } = inputs.bus;
  const kept = which === 'unused' && busOf(inputs) ? secretName : undefined;
  return removeFinalizers(
    Secret,
    logins.filter(({ metadata }) => metadata.name !== kept),
    [CONSUMER],
  );
}

export const discardBus = (inputs: Inputs, which: 'unused' | 'all'): readonly Write[] => [
  ...releaseLogins(inputs, which),
  ...((which === 'unused' && busOf(inputs)
    ? undefined
    : discard(inputs.subject.owner, TransportUrl, inputs.bus.transport).writes) ?? []),
];
