import { metadataXml } from './odata';
import { serviceRoot, sessionService } from './resources';

test.each([serviceRoot(), sessionService()])('the metadata names the schema of $Id', (resource) => {
  const [, type, version] = /^#(\w+)\.(\w+)\./.exec(resource['@odata.type']);
  expect(metadataXml()).toContain(
    `/${type}_v1.xml"><edmx:Include Namespace="${type}"/><edmx:Include Namespace="${type}.${version}"/>`,
  );
});
