import { annotationOf, type Labels, Secret, secretData } from '@plinth/api-kubernetes';
import { apply, inheritance, INHERITED_ANNOTATION, type Write } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import { isUnlabelled, labelsOf } from '../names';
import type { Credentials } from '../spec/credentials';

function applySecret(
  name: string,
  data: Labels,
  { vino, settings, secrets }: Inputs,
  annotations?: Labels,
): Write {
  const metadata = { namespace: settings.namespace, name, labels: labelsOf(vino), annotations };
  return apply(Secret, { metadata, type: 'Opaque', data }, secrets.get(name));
}

export const applyCredentials = (name: string, credentials: Credentials, inputs: Inputs): Write =>
  applySecret(name, secretData(credentials), inputs);

/** A host that is in use keeps what the original wrote for it. */
export function applyNetworkData(name: string, text: Buffer, isInUse: boolean, inputs: Inputs): Write {
  const live = inputs.secrets.get(name);
  const data = { networkData: text.toString('base64') };
  const isOriginals =
    live !== undefined && (isUnlabelled(live) || annotationOf(live, INHERITED_ANNOTATION) !== undefined);
  const { stays, annotations } = inheritance(live, data, isInUse && isOriginals);
  return applySecret(name, (stays ? live?.data : undefined) ?? data, inputs, annotations);
}
