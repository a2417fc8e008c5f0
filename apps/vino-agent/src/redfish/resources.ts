// The documents that Redfish serves. Each VM is a system, with a manager of the same name.
import { BOOT_DURATIONS, BOOT_TARGETS, type VmState } from '../plan/state';
import { BOOT_MODES, RESET_TYPES } from './requests';

export const ROOT = '/redfish/v1';

/** The version of DMTF's schema that each type follows. */
export const VERSIONS = {
  ServiceRoot: 'v1_5_0',
  SessionService: 'v1_0_2',
  ComputerSystem: 'v1_13_0',
  Manager: 'v1_3_1',
  EthernetInterface: 'v1_4_0',
  VirtualMedia: 'v1_4_0',
};

const link = (path: string) => ({ '@odata.id': ROOT + path });

const resource = (path: string, type: keyof typeof VERSIONS, id: string, name: string) => ({
  ...link(path),
  '@odata.type': `#${type}.${VERSIONS[type]}.${type}`,
  Id: id,
  Name: name,
});

export const collection = (path: string, type: string, members: readonly string[]): object => ({
  ...link(path),
  '@odata.type': `#${type}Collection.${type}Collection`,
  Name: `${type} Collection`,
  'Members@odata.count': members.length,
  Members: members.map((member) => link(`${path}/${member}`)),
});

export const serviceRoot = (): object => ({
  ...resource('/', 'ServiceRoot', 'RootService', 'Plinth vino-agent'),
  RedfishVersion: '1.6.0',
  Vendor: 'Plinth',
  Systems: link('/Systems'),
  Managers: link('/Managers'),
  SessionService: link('/SessionService'),
  Links: { Sessions: link('/SessionService/Sessions') },
});

/** There are no sessions, so that a password that is withdrawn stops working at once. Clients fall back to Basic. */
export const sessionService = (): object => ({
  ...resource('/SessionService', 'SessionService', 'SessionService', 'Session Service'),
  ServiceEnabled: false,
  Sessions: link('/SessionService/Sessions'),
});

const HEALTHY = { State: 'Enabled', Health: 'OK' };

export function system({ spec, uuid, boot, firmware }: VmState, isOn: boolean): object {
  const path = `/Systems/${spec.name}`;
  return {
    ...resource(path, 'ComputerSystem', spec.name, spec.name),
    UUID: uuid,
    SystemType: 'Virtual',
    Manufacturer: 'Plinth',
    Status: HEALTHY,
    PowerState: isOn ? 'On' : 'Off',
    Boot: {
      BootSourceOverrideEnabled: boot.enabled,
      'BootSourceOverrideEnabled@Redfish.AllowableValues': BOOT_DURATIONS,
      BootSourceOverrideTarget: boot.target,
      'BootSourceOverrideTarget@Redfish.AllowableValues': BOOT_TARGETS,
      BootSourceOverrideMode: BOOT_MODES[firmware],
      'BootSourceOverrideMode@Redfish.AllowableValues': Object.values(BOOT_MODES),
    },
    ProcessorSummary: { Count: spec.cpus },
    MemorySummary: { TotalSystemMemoryGiB: spec.memoryMiB / 1024 },
    EthernetInterfaces: link(`${path}/EthernetInterfaces`),
    VirtualMedia: link(`${path}/VirtualMedia`),
    Links: { ManagedBy: [link(`/Managers/${spec.name}`)] },
    Actions: {
      '#ComputerSystem.Reset': {
        target: `${ROOT}${path}/Actions/ComputerSystem.Reset`,
        'ResetType@Redfish.AllowableValues': RESET_TYPES,
      },
    },
  };
}

export const manager = ({ spec: { name } }: VmState): object => ({
  ...resource(`/Managers/${name}`, 'Manager', name, `BMC of ${name}`),
  ManagerType: 'BMC',
  Status: HEALTHY,
  // Older clients look for the drive here.
  VirtualMedia: link(`/Systems/${name}/VirtualMedia`),
  Links: { ManagerForServers: [link(`/Systems/${name}`)] },
});

export const ethernetInterface = ({ spec: { name } }: VmState, id: string, mac: string): object => ({
  ...resource(`/Systems/${name}/EthernetInterfaces/${id}`, 'EthernetInterface', id, `NIC ${id}`),
  Status: HEALTHY,
  MACAddress: mac,
  PermanentMACAddress: mac,
});

export function virtualCd({ spec, media, verifiesMedia = false }: VmState): object {
  const path = `/Systems/${spec.name}/VirtualMedia/Cd`;
  const action = (name: string) => ({
    [`#VirtualMedia.${name}`]: { target: `${ROOT}${path}/Actions/VirtualMedia.${name}` },
  });
  return {
    ...resource(path, 'VirtualMedia', 'Cd', 'Virtual CD'),
    MediaTypes: ['CD', 'DVD'],
    Image: media ?? null,
    Inserted: media !== undefined,
    ConnectedVia: media === undefined ? 'NotConnected' : 'URI',
    WriteProtected: true,
    VerifyCertificate: verifiesMedia,
    Actions: { ...action('InsertMedia'), ...action('EjectMedia') },
  };
}
