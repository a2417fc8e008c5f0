import {
  BackupRequest,
  BaremetalSet,
  Client,
  ControlPlane,
  IpSet,
  LABELS,
  Net,
  NetAttachment,
  NetConfig,
  ProvisionServer,
  VmSet,
} from '@plinth/api-director';
import {
  ConfigMap,
  Deployment,
  isNamespaceName,
  PersistentVolumeClaim,
  Pod,
  Role,
  RoleBinding,
  Secret,
  ServiceAccount,
} from '@plinth/api-kubernetes';
import { BareMetalHost, DataVolume, Provisioning, VirtualMachine } from '@plinth/api-machines';
import { NetworkAttachmentDefinition, SriovNetwork, SriovNodePolicy } from '@plinth/api-node-network';
import { ALL_NAMESPACES, type App, UsageError, type Use, version } from '@plinth/runtime';
import { baremetalSetController } from './baremetal-set/controller';
import { clientController } from './client/controller';
import { CLIENT_ACCOUNT } from './client/render';
import { CONTROLLERS } from './common/names';
import { controlPlaneController } from './control-plane/controller';
import { VERSIONS } from './control-plane/release';
import { provisionServerController } from './provision-server/controller';
import { SERVER_ACCOUNT } from './provision-server/render';
import { START } from './vm-set/build';
import { vmSetController } from './vm-set/controller';
import { FENCING_ACCOUNT } from './vm-set/fencing';

const DEFAULT_IMAGE = 'registry.redhat.io/rhosp-rhel8/openstack-tripleoclient:16.2';
const DEFAULT_SERVER_IMAGE = `localhost/plinth/image-server:${version}`;
const DEFAULT_HOST_NAMESPACE = 'openshift-machine-api';

function usesOf(hostNamespace: string): Use[] {
  const writes = ['create', 'update', 'delete'] as const;
  const accessories: Use[] = [
    { kind: ConfigMap, writes, onDemand: true },
    { kind: PersistentVolumeClaim, writes: ['create', 'update'], setsOwners: true, onDemand: true },
    { kind: DataVolume, onDemand: true },
    { kind: Pod, writes, labels: { [LABELS.controller]: [CONTROLLERS.client, CONTROLLERS.provisionServer] } },
    { kind: Deployment, writes: ['delete'], onDemand: true, followed: true },
    { kind: ServiceAccount, writes: ['create'], onDemand: true },
    { kind: Role, writes: ['apply'], onDemand: true },
    { kind: RoleBinding, writes: ['apply'], onDemand: true },
    { kind: NetAttachment },
    { kind: NetworkAttachmentDefinition, onDemand: true },
    { kind: SriovNetwork, namespaces: [ALL_NAMESPACES] },
    { kind: SriovNodePolicy, namespaces: [ALL_NAMESPACES] },
    { kind: ProvisionServer },
    { kind: Provisioning },
  ];
  return [
    ...[NetConfig, Net, IpSet, BackupRequest].map((kind) => ({ kind })),
    { kind: ControlPlane, writes: ['update'] },
    { kind: BaremetalSet, writes: ['update'] },
    { kind: VmSet, writes },
    { kind: Client, writes: ['create', 'update'], setsOwners: true },
    { kind: Secret, writes: ['apply', ...writes], onDemand: true, alsoIn: [hostNamespace] },
    {
      kind: VirtualMachine,
      writes: ['apply', 'annotations', 'delete'],
      actions: [START],
      onDemand: true,
      followed: true,
    },
    { kind: BareMetalHost, writes: ['update'], namespaces: [hostNamespace] },
    ...accessories.map((use) => ({ ...use, mayLag: true })),
  ];
}

export const controlplane: App = {
  name: 'controlplane',
  summary: 'turns roles into VMs, claimed machines, virtual IPs, passwords and a client pod',
  flags: {
    'host-namespace': {
      value: 'name',
      description: 'Where the BareMetalHosts are',
      default: DEFAULT_HOST_NAMESPACE,
    },
    'default-client-image': {
      value: 'image',
      description: 'The image of a client that names none',
      default: DEFAULT_IMAGE,
      aliases: ['OPENSTACKCLIENT_IMAGE_URL_DEFAULT'],
    },
    'image-server-image': {
      value: 'image',
      description: 'The image of the pods that serve disk images',
      default: DEFAULT_SERVER_IMAGE,
    },
    'default-release': {
      value: 'release',
      description: 'The release of a control plane whose spec and image name none',
      aliases: ['OPENSTACK_RELEASE_DEFAULT'],
    },
  },
  assemble(flags) {
    const hostNamespace = flags.get('host-namespace') ?? DEFAULT_HOST_NAMESPACE;
    const image = flags.get('default-client-image') || DEFAULT_IMAGE;
    const release = flags.get('default-release');
    if (!isNamespaceName(hostNamespace))
      throw new UsageError(`--host-namespace must be the name of a namespace, not "${hostNamespace}"`);
    if (release !== undefined && !VERSIONS.has(release))
      throw new UsageError(
        `--default-release must be one of ${[...VERSIONS.keys()].join(', ')}, not "${release}"`,
      );

    return {
      controllers: [
        controlPlaneController({ image, release }),
        vmSetController,
        baremetalSetController(hostNamespace),
        clientController(image),
        provisionServerController(flags.get('image-server-image') || DEFAULT_SERVER_IMAGE),
      ],
      grants: [...FENCING_ACCOUNT.rules, ...CLIENT_ACCOUNT.rules, ...SERVER_ACCOUNT.rules],
      uses: usesOf(hostNamespace),
    };
  },
};
