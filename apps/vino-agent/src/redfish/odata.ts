// The two documents from which an OData client learns the service's types and collections.
import XmlBuilder from 'fast-xml-builder';
import { ROOT, VERSIONS } from './resources';

const COLLECTIONS = ['ComputerSystem', 'Manager', 'EthernetInterface', 'VirtualMedia', 'Session'];

const reference = (file: string, ...includes: object[]) => ({
  '@Uri': `http://redfish.dmtf.org/schemas/v1/${file}_v1.xml`,
  'edmx:Include': includes,
});
const include = (namespace: string) => ({ '@Namespace': namespace });

export const metadataXml = (): string =>
  new XmlBuilder({ ignoreAttributes: false, attributeNamePrefix: '@', suppressEmptyNode: true }).build({
    '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
    'edmx:Edmx': {
      '@xmlns:edmx': 'http://docs.oasis-open.org/odata/ns/edmx',
      '@Version': '4.0',
      'edmx:Reference': [
        ...Object.entries(VERSIONS).map(([type, version]) =>
          reference(type, include(type), include(`${type}.${version}`)),
        ),
        ...COLLECTIONS.map((type) => reference(`${type}Collection`, include(`${type}Collection`))),
        reference('RedfishExtensions', { ...include('RedfishExtensions.v1_0_0'), '@Alias': 'Redfish' }),
      ],
      'edmx:DataServices': {
        Schema: {
          '@xmlns': 'http://docs.oasis-open.org/odata/ns/edm',
          '@Namespace': 'Service',
          EntityContainer: { '@Name': 'Service', '@Extends': 'ServiceRoot.v1_5_0.ServiceContainer' },
        },
      },
    },
  });

export const serviceDocument = (): object => ({
  '@odata.context': `${ROOT}/$metadata`,
  value: ['', 'Systems', 'Managers', 'SessionService'].map((name) => ({
    name: name || 'Service',
    kind: 'Singleton',
    url: `${ROOT}/${name}`,
  })),
});
