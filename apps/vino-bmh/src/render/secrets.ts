import { Secret, secretData } from '@plinth/api-kubernetes';
import { apply, type Write } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import { labelsOf } from '../names';
import type { Credentials } from '../spec/credentials';

function applySecret(name: string, data: Record<string, string>, { vino, settings, secrets }: Inputs): Write {
  const metadata = { namespace: settings.namespace, name, labels: labelsOf(vino) };
  return apply(Secret, { metadata, type: 'Opaque', data }, secrets.get(name));
}

export const applyCredentials = (name: string, credentials: Credentials, inputs: Inputs): Write =>
  applySecret(name, secretData(credentials), inputs);

export const applyNetworkData = (name: string, data: Buffer, inputs: Inputs): Write =>
  applySecret(name, { networkData: data.toString('base64') }, inputs);
