import { complete, controllerReference, Secret, secretData } from '@plinth/api-kubernetes';
import { TransportUrl } from '@plinth/api-openstack';
import { type Lab, simulate } from '@plinth/lab';
import { report, trueConditions } from './common';

/** Stands in for infra-operator: each TransportURL gets a Secret with a URL. It runs no RabbitMQ, and makes no user. */
export async function simulateTransportUrls(lab: Lab): Promise<void> {
  await simulate(lab, 'infra-operator', TransportUrl, async (transport, client) => {
    const { namespace = '', name } = transport.metadata;
    const { rabbitmqClusterName, username = 'default', vhost = '' } = transport.spec;
    const secretName = `rabbitmq-transport-url-${name}`;
    const url = `rabbit://${username}:rabbit-pw-1@${rabbitmqClusterName}.${namespace}.svc:5672/${vhost}`;
    const metadata = { namespace, name: secretName, ownerReferences: [controllerReference(transport)] };
    await client.apply(Secret, complete(Secret, { metadata, data: secretData({ transport_url: url }) }));
    await report(client, TransportUrl, transport, {
      secretName,
      conditions: trueConditions(transport, 'Ready'),
    });
  });
}
