import { HttpRoute } from '@plinth/api-openstack';
import { toPermissiveCrd } from '@plinth/api-schema';
import { Lab } from '@plinth/lab';
import { CERT_MANAGER_KINDS } from '@plinth/lab-stand-ins';
import { FOREIGN_KINDS } from '../src/environment';

// With PLINTH_UPSTREAM, as in CI, no other test installs these.
test("the API server takes the stand-in for each third party's CRD", async () => {
  const kinds = [...FOREIGN_KINDS, ...CERT_MANAGER_KINDS, HttpRoute];
  const lab = await Lab.start({ isBare: true });
  try {
    const created = await lab.kubectl(['create', '-o', 'name', '-f', '-'], kinds.map(toPermissiveCrd));
    expect(created.trim().split('\n')).toHaveLength(kinds.length);
  } finally {
    await lab.stop();
  }
});
