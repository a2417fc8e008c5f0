import { done } from '@plinth/conditions';
import { serviceStatus } from './status';

test.each([
  ['has just been recorded', true, '23.0.0'],
  ['has not been recorded', false, undefined],
])('the current release of an installation that %s', (_how, changed, current) => {
  const subject = { profile: { name: 'keystone' }, owner: { metadata: { name: 'keystone' }, spec: {} } };
  const results = [
    { step: { id: 'ReleaseReady/record' }, outcome: done, changed: false },
    { step: { id: 'DBSyncReady/record' }, outcome: changed ? done : undefined, changed },
  ];
  const { release } = serviceStatus({ subject, tls: [] }, results, {
    jobs: [],
    release: { requested: '23.0.0' },
  });
  expect(release).toEqual({ current, requested: '23.0.0' });
});
