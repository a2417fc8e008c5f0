import {
  choice,
  defaulted,
  integer,
  intOrString,
  list,
  object,
  openObject,
  optional,
  optionals,
  sameValue,
  type Static,
  text,
  textMap,
} from '@plinth/api-schema';

const nodeSelector = textMap('The labels of the nodes to configure.');

const bridgePolicy = defaulted(
  {},
  optionals('A Linux bridge, as the spec of an nmstate NodeNetworkConfigurationPolicy.', {
    nodeSelector,
    desiredState: defaulted(
      {},
      openObject("nmstate's desired state, passed on whole.", {
        interfaces: optional(
          list(
            'The first entry with a `bridge` key is the bridge that networks attach to.',
            openObject('', {
              name: optional(text('The name of the interface.', { maxLength: 253 })),
              bridge: optional(openObject("The bridge's ports and options.", {})),
            }),
            { maxItems: 512 },
          ),
        ),
      }),
    ),
    capture: textMap('nmpolicy expressions that `desiredState` may refer to.'),
    maxUnavailable: intOrString('How many nodes, or what percentage, nmstate may change at once.'),
  }),
);

const sriovPolicy = defaulted(
  {},
  optionals('SR-IOV virtual functions. Used instead of the bridge when `desiredState.port` is not empty.', {
    nodeSelector,
    desiredState: object('The virtual functions to make.', {
      port: text('The physical function, such as `ens1f0`.'),
      numVfs: integer('How many virtual functions to make.', { format: 'int32' }),
      deviceType: optional(defaulted('vfio-pci', text('Their driver: `vfio-pci` or `netdevice`.'))),
      mtu: optional(defaulted(9000, integer('Their MTU.', { format: 'int32' }))),
      rootDevice: optional(text('The PCI address of the physical function.')),
      spoofCheck: optional(
        defaulted('on', choice('Whether to drop frames with a forged source.', ['on', 'off'])),
      ),
      trust: optional(defaulted('off', choice('Whether the functions are trusted.', ['on', 'off']))),
    }),
  }),
);

const POLICY = 'nodeNetworkConfigurationPolicy';
const hasInterfaces = (self: string) =>
  `has(${self}.${POLICY}) && has(${self}.${POLICY}.desiredState) && has(${self}.${POLICY}.desiredState.interfaces)`;
const bridges = (self: string) =>
  `${self}.${POLICY}.desiredState.interfaces.filter(i, has(i.bridge) && has(i.name))`;
const bridgeName = (self: string) => `${bridges(self)}[0].name`;
const hasBridge = (self: string) => `${hasInterfaces(self)} && size(${bridges(self)}) > 0`;

export const attach = optionals(
  'How nodes reach the network: by a bridge or by SR-IOV.',
  { [POLICY]: bridgePolicy, nodeSriovConfigurationPolicy: sriovPolicy },
  {
    rules: [
      {
        rule: `!(${hasBridge('oldSelf')}) || (${hasBridge('self')} && ${sameValue(bridgeName('self'), bridgeName('oldSelf'))})`,
        message: 'the name of the bridge cannot be changed or removed; add another attachment instead',
      },
    ],
  },
);

export type Attach = Static<typeof attach>;
export type AttachType = 'bridge' | 'sriov';

export const attachTypeOf = (configuration: Attach): AttachType =>
  configuration.nodeSriovConfigurationPolicy?.desiredState?.port ? 'sriov' : 'bridge';

export const bridgeNameOf = (configuration: Attach): string | undefined =>
  configuration.nodeNetworkConfigurationPolicy?.desiredState?.interfaces?.find(
    ({ bridge }) => bridge !== undefined,
  )?.name;
