import { randomBytes } from 'node:crypto';
import { complete, Pod } from '@plinth/api-kubernetes';
import { type Lab, until } from '@plinth/lab';
import { restrictedPod } from './common';

export interface ClientOptions {
  readonly namespace: string;
  readonly image: string;
  /** The Secret with the CA bundle that `clouds.yaml` points to. */
  readonly caBundle?: string;
}

/** Runs the real `openstack` client in a pod that is given nothing but the generated `clouds.yaml` and `secure.yaml`. */
export async function runOpenstack(
  lab: Lab,
  { namespace, image, caBundle }: ClientOptions,
  args: readonly string[],
): Promise<string> {
  const ref = { namespace, name: `client-${randomBytes(4).toString('hex')}` };
  const file = (key: string) => [{ key, path: key }];
  const sources = [
    { configMap: { name: 'openstack-config', items: file('clouds.yaml') } },
    { secret: { name: 'openstack-config-secret', items: file('secure.yaml') } },
  ];
  const volumes = [
    { name: 'clouds', projected: { sources } },
    ...(caBundle ? [{ name: 'ca', secret: { secretName: caBundle } }] : []),
  ];
  const volumeMounts = [
    { name: 'clouds', mountPath: '/etc/openstack' },
    ...(caBundle ? [{ name: 'ca', mountPath: '/etc/pki/ca-trust/extracted/pem' }] : []),
  ];
  const pod = restrictedPod(
    { name: 'client', image, command: ['openstack', '--os-cloud=default', ...args], volumeMounts },
    volumes,
  );
  await lab.client.create(Pod, complete(Pod, { metadata: ref, spec: { ...pod, restartPolicy: 'Never' } }));
  const phase = await until(
    async () => {
      const current = (await lab.client.get(Pod, ref))?.status?.phase;
      if (current !== 'Succeeded' && current !== 'Failed')
        throw new Error(`the client's pod is ${current ?? 'gone'}`);
      return current;
    },
    { timeoutMs: 120_000 },
  );
  const output = await lab.kubectl(['logs', '-n', namespace, ref.name]);
  await lab.client.delete(Pod, ref);
  if (phase === 'Failed') throw new Error(`openstack ${args.join(' ')}: ${output}`);
  return output.trim();
}
