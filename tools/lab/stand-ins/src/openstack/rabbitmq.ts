import {
  complete,
  controllerReference,
  digest,
  finalizersOf,
  Secret,
  secretData,
} from '@plinth/api-kubernetes';
import { TransportUrl } from '@plinth/api-openstack';
import { type Lab, NotYet, simulate } from '@plinth/lab';
import { report, trueConditions } from './common';

/**
 * Stands in for infra-operator, and runs no RabbitMQ. Each TransportURL gets a Secret with a URL, and another one for
 * another user. A former Secret, and with it the user, goes once it has no consumer's finalizer.
 */
export async function simulateTransportUrls(lab: Lab): Promise<void> {
  await simulate(lab, 'infra-operator', TransportUrl, async (transport, client) => {
    const { namespace = '', name } = transport.metadata;
    const { rabbitmqClusterName, username, vhost = '' } = transport.spec;
    const stem = `rabbitmq-transport-url-${name}`;
    const secretName = username ? `${stem}-${digest(username).slice(0, 8)}` : stem;
    const url = `rabbit://${username ?? 'default'}:rabbit-pw-1@${rabbitmqClusterName}.${namespace}.svc:5672/${vhost}`;
    const metadata = { namespace, name: secretName, ownerReferences: [controllerReference(transport)] };
    await client.apply(Secret, complete(Secret, { metadata, data: secretData({ transport_url: url }) }));
    await report(client, TransportUrl, transport, {
      secretName,
      conditions: trueConditions(transport, 'Ready'),
    });
    const { items } = await client.list(Secret, { namespace, metadataOnly: true });
    for (const former of items.filter(
      (each) => each.metadata.name.startsWith(stem) && each.metadata.name !== secretName,
    )) {
      if (finalizersOf(former).some((finalizer) => /^openstack\.org\/.*-transport-consumer$/.test(finalizer)))
        throw new NotYet(`Secret ${former.metadata.name} has a consumer`);
      await client.delete(Secret, former.metadata);
    }
  });
}
