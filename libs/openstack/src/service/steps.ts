import { partOf } from '../conditions';

/** The id and condition of each step that another step, or the status, refers to. */
export const STEPS = {
  spec: partOf('InputReady', 'spec'),
  input: { id: 'InputReady' },
  database: { id: 'DBReady' },
  account: { id: 'MariaDBAccountReady' },
  tls: { id: 'TLSInputReady' },
  keystone: partOf('ServiceConfigReady', 'keystone'),
  config: { id: 'ServiceConfigReady' },
  exposure: { id: 'CreateServiceReady' },
  route: { id: 'RouteReady' },
  policy: partOf('ServiceConfigReady', 'network policy'),
  attachments: { id: 'NetworkAttachmentsReady' },
  releaseRecord: partOf('ReleaseReady', 'record'),
  schema: { id: 'DBSyncReady' },
  schemaRecord: partOf('DBSyncReady', 'record'),
  topology: { id: 'TopologyReady' },
  deployment: { id: 'DeploymentReady' },
  addresses: partOf('NetworkAttachmentsReady', 'addresses'),
  dropUnused: partOf('DeploymentReady', 'unused'),
  release: { id: 'ReleaseReady' },
  upgradeRoll: partOf('DeploymentReady', 'upgrade'),
  finalizers: partOf('DeletionReady', 'finalizers'),
};
