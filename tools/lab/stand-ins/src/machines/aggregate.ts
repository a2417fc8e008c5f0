import { createServer } from 'node:https';
import { KUBEVIRT_SUBRESOURCES } from '@plinth/api-machines';
import type { Lab } from '@plinth/lab';
import type { SimulatedKubeVirt } from './kubevirt';
import { virtApi } from './virt-api';

const { group, version } = KUBEVIRT_SUBRESOURCES;
const DISCOVERY = {
  kind: 'APIResourceList',
  apiVersion: 'v1',
  groupVersion: `${group}/${version}`,
  resources: [],
};

/** Serves `start` and `stop` through the API server itself, as KubeVirt does, so that pods reach them too. */
export async function aggregate(lab: Lab, kubevirt: SimulatedKubeVirt): Promise<void> {
  // The API server has checked the caller's rights by then.
  const answer = virtApi(
    (ref, action) => kubevirt.request(ref, action),
    () => Promise.resolve(true),
  );
  const server = createServer(lab.controlPlane.servingCertificate(), (request, response) => {
    if (answer(request, response)) return;
    const isDiscovery = request.url?.split('?')[0] === `/apis/${group}/${version}`;
    response
      .writeHead(isDiscovery ? 200 : 404, { 'content-type': 'application/json' })
      .end(isDiscovery ? JSON.stringify(DISCOVERY) : '{}');
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  lab.onStop(() => server.close().closeAllConnections());
  const address = server.address();
  const service = { namespace: 'kube-system', name: 'simulated-virt-api' };
  const port = typeof address === 'object' && address ? address.port : 0;
  await lab.kubectl(
    ['create', '-f', '-'],
    [
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: service,
        spec: { type: 'ExternalName', externalName: '127.0.0.1' },
      },
      {
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: `${version}.${group}` },
        spec: {
          group,
          version,
          service: { ...service, port },
          insecureSkipTLSVerify: true,
          groupPriorityMinimum: 1000,
          versionPriority: 15,
        },
      },
    ],
  );
  await lab.kubectl(['wait', '--for=condition=Available', `apiservice/${version}.${group}`]);
}
