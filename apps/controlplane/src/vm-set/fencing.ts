import { VmSet } from '@plinth/api-director';
import { nameOf, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { KUBEVIRT_SUBRESOURCES, VirtualMachine } from '@plinth/api-machines';
import { done, waiting } from '@plinth/conditions';
import { beside, createIfAbsent, type Sources, type Step, update } from '@plinth/runtime';
import { type Account, accountWrites, type LiveAccount, readAccount } from '../common/account';
import { disowned } from '../common/children';
import { toYaml } from '../guest/user-data';

// Pacemaker in the guests fences a failed peer by asking KubeVirt to stop its VM. A namespace's sets share the account.

const TOKEN_SECRET = 'osp-director-operator-fencing-sa';
export const KUBECONFIG_SECRET = 'osp-director-operator-fencing-kubeconfig';

export const FENCING_ACCOUNT: Account = {
  name: 'osp-director-operator-kubevirtagent',
  rules: [
    { apiGroups: [VirtualMachine.group], resources: [VirtualMachine.plural], verbs: ['get', 'list'] },
    { apiGroups: [VirtualMachine.group], resources: ['virtualmachineinstances'], verbs: ['get'] },
    {
      apiGroups: [KUBEVIRT_SUBRESOURCES.group],
      resources: ['virtualmachines/start', 'virtualmachines/stop'],
      verbs: ['update'],
    },
  ],
};

export interface FencingInputs extends LiveAccount {
  readonly token: Secret | undefined;
  readonly kubeconfig: Secret | undefined;
  readonly server: string;
}

export async function readFencing(set: VmSet, { read, apiServer }: Sources): Promise<FencingInputs> {
  const [account, token, kubeconfig] = await Promise.all([
    readAccount(read, set, FENCING_ACCOUNT),
    read.get(Secret, beside(set, TOKEN_SECRET)),
    read.get(Secret, beside(set, KUBECONFIG_SECRET)),
  ]);
  return { ...account, token, kubeconfig, server: apiServer };
}

export function planFencing(set: VmSet, inputs: FencingInputs): Step {
  const { token: issued, kubeconfig, server } = inputs;
  const request = {
    metadata: {
      ...beside(set, TOKEN_SECRET),
      annotations: { 'kubernetes.io/service-account.name': FENCING_ACCOUNT.name },
    },
    type: 'kubernetes.io/service-account-token',
  };
  const step = { id: 'fencing', failureReason: 'FencingError' };
  const writes = [
    ...accountWrites(set, FENCING_ACCOUNT, inputs),
    // The original lets the first set own it, and deleting that set would end everyone's fencing.
    issued
      ? update(Secret, { metadata: disowned(issued.metadata, VmSet) }, issued)
      : createIfAbsent(Secret, request, undefined),
  ];
  const token = secretValue(issued, 'token');
  const authority = issued?.data?.['ca.crt'];
  if (!token) {
    const cause = `Kubernetes has not put a token into Secret ${TOKEN_SECRET} yet, so ${nameOf(set)} cannot offer fencing`;
    const awaited = { kind: Secret.kind, name: TOKEN_SECRET };
    return { ...step, writes, outcome: waiting('FencingTokenMissing', cause, { awaited }) };
  }

  const text = toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'openstack', cluster: { server, 'certificate-authority-data': authority } }],
    users: [{ name: 'kubevirtagent', user: { token } }],
    contexts: [
      {
        name: 'openstack',
        context: { cluster: 'openstack', user: 'kubevirtagent', namespace: set.metadata.namespace },
      },
    ],
    'current-context': 'openstack',
  });
  const metadata = kubeconfig ? disowned(kubeconfig.metadata, VmSet) : beside(set, KUBECONFIG_SECRET);
  const data = { ...kubeconfig?.data, ...secretData({ kubeconfig: text }) };
  return { ...step, writes: [...writes, update(Secret, { metadata, data }, kubeconfig)], outcome: done };
}
