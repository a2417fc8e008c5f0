import { secretValue } from '@plinth/api-kubernetes';
import { parse } from 'yaml';
import { secret, vmSet } from '../../test/fixtures';
import { KUBECONFIG_SECRET, planFencing } from './fencing';

const planWith = (values) =>
  planFencing(vmSet('A', 1), { token: secret('token', values), server: 'https://api' });
const kubeconfigIn = ({ writes }) =>
  writes.find(({ object }) => object.metadata.name === KUBECONFIG_SECRET)?.object;

test('no kubeconfig is written until the token is issued', () => {
  const step = planWith({});
  expect([step.outcome.kind, step.outcome.reason, kubeconfigIn(step)]).toEqual([
    'waiting',
    'FencingTokenMissing',
    undefined,
  ]);
});

test('the kubeconfig has the token and the CA, and no owner', () => {
  const written = kubeconfigIn(planWith({ token: 'issued', 'ca.crt': 'authority' }));
  const { clusters, users } = parse(secretValue(written, 'kubeconfig'));
  expect(clusters).toEqual([
    {
      name: 'openstack',
      cluster: { server: 'https://api', 'certificate-authority-data': btoa('authority') },
    },
  ]);
  expect(users).toEqual([{ name: 'kubevirtagent', user: { token: 'issued' } }]);
  expect(written.metadata.ownerReferences).toBeUndefined();
});
