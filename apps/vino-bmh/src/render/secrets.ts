import { Secret, secretData } from '@plinth/api-kubernetes';
import { apply, type Write } from '@plinth/runtime';
import type { Inputs } from '../gather';
import { labelsOf } from '../names';
import { credentialsOf } from '../spec/credentials';

function applySecret(name: string, data: Record<string, string>, { vino, settings, secrets }: Inputs): Write {
  const metadata = { namespace: settings.namespace, name, labels: labelsOf(vino) };
  return apply(Secret, { metadata, type: 'Opaque', data }, secrets.get(name));
}

export function applyCredentials(name: string, inputs: Inputs): Write {
  return applySecret(name, secretData(credentialsOf(inputs.vino)), inputs);
}

export const applyNetworkData = (name: string, data: Buffer, inputs: Inputs): Write =>
  applySecret(name, { networkData: data.toString('base64') }, inputs);
